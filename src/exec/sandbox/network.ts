// Holds a process to a list of hosts. The sandbox cuts it off, and sandbox-runtime's proxy is its one way out.
// That library's own wrapper is not used: it has rules of its own for files, and leaves files in the workspace.
import { matchesDomainPattern } from "@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import { resolveParentProxy } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { once } from "node:events";
import { connect, createServer, type ListenOptions, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { readText, remove } from "../system/files.ts";
import type { Environment } from "./caches.ts";

export interface Gateway extends Disposable {
  /** What goes before the command, inside the sandbox. */
  prefix: string[];
  env: Environment;
  refused: Set<string>;
}

const LOCAL_HOSTS = ["localhost", "127.0.0.1", "::1"];
const FIRST_OPEN_PORT = 1024;
const PROXY_PORT = 31280;

/** Takes socat, a folder of sockets and a command. Leads each port to the socket of that name, then runs the command. */
const BRIDGE = `(
  socat=$1; cd "$2"
  for port in *; do "$socat" "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr" "UNIX-CONNECT:$port" & done
  set -- *; tries=500
  while [ $((tries -= 1)) -gt 0 ]; do
    lines=0; while read -r _; do lines=$((lines + 1)); done </proc/net/tcp
    [ $lines -gt $# ] && break
    command -p sleep 0.01
  done
) </dev/null >/dev/null 2>&1; shift 2; exec "$@"`;

/** `socat` is for Linux, where a process that is cut off has a loopback of its own, which has to be bridged. */
export async function openGateway(hosts: string[], socat: string | undefined): Promise<Gateway> {
  using stack = new DisposableStack();
  async function listen(server: Server, address: ListenOptions): Promise<void> {
    const open = new Set<Socket>();
    server.on("connection", (socket) => open.add(socket.on("close", () => open.delete(socket))));
    await once(server.listen(address), "listening");
    stack.defer(() => {
      server.close();
      for (const socket of open) socket.destroy();
    });
  }

  const refused = new Set<string>();
  const proxy = createHttpProxyServer({
    parentProxy: resolveParentProxy(),
    filter(_port, host) {
      const isListed = [...hosts, ...LOCAL_HOSTS].some((pattern) => matchesDomainPattern(host, pattern));
      if (!isListed) refused.add(host);
      return isListed;
    },
  });

  let port = PROXY_PORT;
  let prefix: string[] = [];
  if (socat) {
    // The path of a socket has to be short.
    const folder = stack.adopt(Deno.makeTempDirSync({ dir: "/tmp", prefix: "agent-harness-" }), remove);
    const services = localServices();
    while (services.has(port)) port++;
    await listen(proxy, { path: join(folder, `${port}`) });
    for (const [port, host] of services) await listen(relayTo(host, port), { path: join(folder, `${port}`) });
    prefix = ["/bin/sh", "-c", BRIDGE, "sh", socat, folder];
  } else {
    await listen(proxy, { host: "127.0.0.1", port: 0 });
    port = (proxy.address() as { port: number }).port;
  }
  const opened = stack.move();
  return { prefix, env: proxyVariables(port), refused, [Symbol.dispose]: () => opened.dispose() };
}

function proxyVariables(port: number): Environment {
  const url = `http://127.0.0.1:${port}`;
  const values = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: LOCAL_HOSTS.join(",") };
  const shouted = Object.entries(values).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...values, ...Object.fromEntries(shouted), NODE_USE_ENV_PROXY: "1" };
}

/** The ports that listen on this machine's loopback, each with its address. */
function localServices(): Map<number, string> {
  const listening = (table: string, host: string): [number, string][] =>
    [...(readText(`/proc/net/${table}`) ?? "").matchAll(
      /^ *\d+: (?:0+|0100007F|0+1000000):(\w{4}) \S+ 0A /gm,
    )]
      .map((row) => [parseInt(row[1] ?? "", 16), host]);
  const services = [...listening("tcp6", "::1"), ...listening("tcp", "127.0.0.1")];
  return new Map(services.filter(([port]) => port >= FIRST_OPEN_PORT));
}

function relayTo(host: string, port: number): Server {
  return createServer({ allowHalfOpen: true }, (client) => {
    const service = connect({ host, port, allowHalfOpen: true }).on("error", () => client.destroy());
    client.on("error", () => {}).on("close", () => service.destroy()).pipe(service).pipe(client);
  });
}
