// The script behind `deno task install`, on the dist/ that the test task has built.
import $ from "dax";
import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../scripts/project.ts";
import { listFolder, remove } from "../src/exec/system/files.ts";
import { VERSION } from "../src/exec/system/self.ts";
import { exec, type Ran } from "./support/commands.ts";

const { denoDir } = await $`${Deno.execPath()} info --json`.cwd(ROOT).json();

function scratchFolder(): { path: string } & Disposable {
  const path = Deno.realPathSync(Deno.makeTempDirSync());
  return { path, [Symbol.dispose]: () => remove(path) };
}

/** Installs as if typed in `folder`, behind a proxy that never answers: no request leaves this machine. */
async function install(folder: string, args: string[], env: Record<string, string>): Promise<Ran> {
  using proxy = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const address = `http://127.0.0.1:${proxy.addr.port}`;
  const base = { HOME: folder, INIT_CWD: folder, DENO_DIR: denoDir, DENO_NO_UPDATE_CHECK: "1" };
  return await exec([Deno.execPath(), "run", "-A", "--cached-only", "scripts/install.ts", ...args], {
    cwd: ROOT,
    env: { ...base, HTTP_PROXY: address, HTTPS_PROXY: address, ...env },
  });
}

async function versionOf(program: string, home: string): Promise<string> {
  return (await exec([program, "--version"], { cwd: home, env: { HOME: home } })).stdout.trim();
}

Deno.test("install falls back to a portable copy that stands alone when the download hangs", async () => {
  using scratch = scratchFolder();
  const prefix = join(scratch.path, "Jo's $Tools (é)");
  const program = join(prefix, "bin/agent-harness");
  const { code, stdout, stderr } = await install(scratch.path, ["--prefix", "Jo's $Tools (é)"], {});
  assert.equal(code, 0, stderr);
  assert.equal(stdout, `Installed agent-harness ${VERSION} (portable) as ${program}\n`);
  assert.match(stderr, /runtime cannot be downloaded[^]*to PATH/);

  Deno.symlinkSync(program, join(scratch.path, "link"));
  assert.equal(await versionOf(program, scratch.path), VERSION);
  assert.equal(await versionOf(join(scratch.path, "link"), scratch.path), VERSION);
  const bundle = join(prefix, "lib/agent-harness/bundle");
  for (const path of [program, ...listFolder(bundle).map(({ name }) => join(bundle, name))]) {
    assert.ok(!Deno.readTextFileSync(path).includes(`${ROOT}/`), `${path} names the checkout`);
  }
});

Deno.test("install keeps no compiled binary that fails, and replaces an earlier installation", async () => {
  using scratch = scratchFolder();
  const prefix = join(scratch.path, ".local");
  const obstacles = [[join(scratch.path, "missing"), /deno compile failed/], [
    Deno.execPath(),
    /does not run/,
  ]] as const;
  for (const [DENORT_BIN, obstacle] of obstacles) {
    const { stdout, stderr } = await install(scratch.path, [], { DENORT_BIN });
    assert.match(stderr, obstacle);
    assert.match(stdout, /\(portable\)/);
    assert.equal(await versionOf(join(prefix, "bin/agent-harness"), scratch.path), VERSION);
    for (const folder of ["bin", "lib"]) {
      assert.deepEqual(listFolder(join(prefix, folder)).map(({ name }) => name), ["agent-harness"]);
    }
  }
});

Deno.test("install names a prefix that it cannot write to", async () => {
  using scratch = scratchFolder();
  Deno.writeTextFileSync(join(scratch.path, "file"), "");
  const { code, stderr } = await install(scratch.path, ["--prefix", "file"], {});
  assert.equal(code, 2);
  assert.match(stderr, /^error: Cannot install under .*\/file: .*\nhint: .*--prefix/);
});
