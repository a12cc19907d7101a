// A PostgreSQL server of one's own, on loopback, for tests, the fault campaign and the benchmark.
import { delimiter, join } from "node:path";
import { exists, listFolder, remove } from "../../src/exec/system/files.ts";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of its programs. Undefined if it is not installed. */
export const POSTGRES: string | undefined = [
  ...Deno.env.get("PATH")?.split(delimiter) ?? [],
  ...listFolder(DEBIAN).map(({ name }) => join(DEBIAN, name, "bin")).reverse(),
].find((folder) => exists(join(folder, "initdb")));

/** PostgreSQL refuses to run as root. */
const USER = Deno.uid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
export const PASSWORD = "made-up-5ecret";

export class Postgres implements AsyncDisposable {
  readonly folder = Deno.makeTempDirSync({ prefix: "harness-postgres-" });
  readonly #port = freePort();
  readonly url = `postgres://team:${PASSWORD}@127.0.0.1:${this.#port}/postgres`;

  /** With `tls`, it has a self-signed certificate, in `data/server.crt`. */
  static async create({ tls = false, settings = "" } = {}): Promise<Postgres> {
    if (!POSTGRES) throw new Error("PostgreSQL is not installed");
    const server = new Postgres();
    if (USER) Deno.chownSync(server.folder, USER.uid, USER.gid);
    Deno.writeTextFileSync(join(server.folder, "password"), PASSWORD);
    await server.#run(
      `${POSTGRES}/initdb`,
      "-D data -U team -A scram-sha-256 --pwfile=password -E UTF8 --no-locale --no-sync",
    );
    if (tls) {
      await server.#run(
        "openssl",
        "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -keyout data/server.key -out data/server.crt " +
          "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
      );
    }
    Deno.writeTextFileSync(
      join(server.folder, "data/postgresql.conf"),
      `listen_addresses = '127.0.0.1'\nport = ${server.#port}\nunix_socket_directories = ''\nfsync = off\nssl = ${tls}\n${settings}`,
    );
    await server.start();
    return server;
  }

  start(): Promise<void> {
    return this.#run(`${POSTGRES}/pg_ctl`, "-D data -l log start");
  }

  /** As in a crash. */
  stop(): Promise<void> {
    return this.#run(`${POSTGRES}/pg_ctl`, "-D data -m immediate stop");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (exists(join(this.folder, "data/postmaster.pid"))) await this.stop();
    remove(this.folder);
  }

  async #run(program: string, args: string): Promise<void> {
    const options = { args: args.split(" "), cwd: this.folder, ...USER };
    const { success, stderr } = await new Deno.Command(program, options).output();
    if (!success) throw new Error(`${program} failed: ${new TextDecoder().decode(stderr)}`);
  }
}

/** Below the range from which the system picks, so that no connection takes it while the server is down. */
function freePort(): number {
  try {
    using listener = Deno.listen({
      hostname: "127.0.0.1",
      port: 20_000 + Math.floor(Math.random() * 10_000),
    });
    return listener.addr.port;
  } catch (error) {
    if (error instanceof Deno.errors.AddrInUse) return freePort();
    throw error;
  }
}
