// The two ways of installing, each judged by scripts/smoke.sh on a machine with nothing else on it.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { TARGETS } from "../scripts/build/compiled.ts";
import { ROOT, runDeno } from "../scripts/project.ts";
import { git } from "../src/exec/git/git.ts";
import { exists, remove } from "../src/exec/system/files.ts";
import { BareMachine } from "./support/bare_machine.ts";

/** A runtime that is named and missing makes `deno compile` fail with no download. */
const NO_RUNTIME = { DENORT_BIN: join(ROOT, "no-such-runtime") };

function script(name: string, ...args: string[]) {
  return runDeno(["run", "-A", `scripts/${name}.ts`, ...args], { cwd: ROOT, env: NO_RUNTIME });
}

async function assertWorks(machine: BareMachine, bin?: string) {
  const { code, stdout, stderr } = await machine.sh([join(ROOT, "scripts/smoke.sh")], bin);
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /^ok: demo.*^ok: init.*^ok: the hook refuses/ms);
}

Deno.test("the portable archive installs, and runs demo, init and the hooks wherever it is unpacked", async () => {
  using machine = new BareMachine("tar", "gzip", "sha256sum", "shasum");
  const packed = await script("package", "--out", join(machine.home, "release"));
  assert.match(packed.stdout, /^Packaged agent-harness \S+ \(portable\) as .*\.tar\.gz$/m, packed.stderr);

  const installed = await machine.install("--from", "release");
  assert.match(installed.stdout, /\(portable\)/, installed.stderr);
  assert.equal((await machine.sh(["-c", "agent-harness --version"])).code, 0);

  const unpacked = join(machine.home, "unpacked elsewhere");
  Deno.renameSync(join(machine.prefix, "lib/agent-harness"), unpacked);
  await assertWorks(machine, unpacked);
});

Deno.test("`deno task install` from a clone runs demo, init and the hooks after the clone is deleted", async () => {
  using machine = new BareMachine();
  const [origin, clone] = [join(machine.home, "origin"), join(machine.home, "clone")];
  const filter = (path) => !/^(?:\.git|\.cache|dist|node_modules)$/.test(relative(ROOT, path));
  cpSync(ROOT, origin, { recursive: true, filter });
  const asTester = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"];
  const env = { GIT_CONFIG_GLOBAL: "/dev/null" };
  for (const args of [["init"], ["add", "--all"], [...asTester, "commit", "--message=All"]]) {
    await git(origin, args, { env });
  }
  await git(machine.home, ["clone", pathToFileURL(origin).href, clone], { env });

  const { success, stderr } = await runDeno(["task", "install", "--prefix", machine.prefix], {
    cwd: clone,
    env: { ...NO_RUNTIME, PATH: `${dirname(Deno.execPath())}:${machine.tools}` },
  });
  assert.ok(success, stderr);
  for (const folder of [origin, clone]) remove(folder);
  await assertWorks(machine);
});

Deno.test("a target that is asked for is compiled or refused, never swapped for the portable form", async () => {
  using machine = new BareMachine();
  const out = join(machine.home, "release");
  const packed = await script("package", "--target", "x86_64-pc-windows-msvc", "--out", out);
  assert.match(packed.stderr, /^error: Cannot make the archive: deno compile failed/);
  assert.ok(!packed.success && !exists(out));

  const compiled = await script("compile", "--target", "linux");
  assert.ok(!compiled.success);
  assert.ok(compiled.stderr.includes(TARGETS.join(", ")), compiled.stderr);
});

Deno.test("the workflow builds, and the install script knows, each target and no other", () => {
  for (const file of [".github/workflows/release.yml", "install.sh"]) {
    const named = Deno.readTextFileSync(join(ROOT, file)).match(/\b\w+64-(?:unknown|apple|pc)-[\w-]+/g);
    assert.deepEqual(named, TARGETS, file);
  }
});
