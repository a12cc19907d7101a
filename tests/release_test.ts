// The two ways of installing, on a machine with nothing else on it.
import $ from "dax";
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { TARGETS } from "../scripts/build/compiled.ts";
import { DIST, ROOT } from "../scripts/project.ts";
import { exists, remove } from "../src/exec/system/files.ts";
import { BareMachine } from "./support/bare_machine.ts";

/** A runtime that is named and missing makes `deno compile` fail with no download. */
const NO_RUNTIME = { DENORT_BIN: join(ROOT, "no-such-runtime"), NO_COLOR: "1" };

function script(name: string, ...args: string[]) {
  // The archive's size is of no interest here.
  return $`${Deno.execPath()} run -A scripts/${name}.ts ${args}`.cwd(ROOT).env({ ...NO_RUNTIME, GZIP: "-1" })
    .quiet().noThrow();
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
  const { code, stdout, stderr } = await machine.sh([join(ROOT, "scripts/smoke.sh")], unpacked);
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /^ok: demo.*^ok: init.*^ok: the hook refuses/ms);
});

Deno.test("`deno task install` from a clone gives that same program, which runs after the clone is deleted", async () => {
  using machine = new BareMachine();
  const [origin, clone] = [join(machine.home, "origin"), join(machine.home, "clone")];
  const filter = (path) => !/^(?:\.git|\.cache|dist|node_modules)$/.test(relative(ROOT, path));
  cpSync(ROOT, origin, { recursive: true, filter });
  await $`git init && git add --all && git -c user.name=Tester -c user.email=tester@example.com commit -m All &&
    git clone ${pathToFileURL(origin).href} ${clone}`.cwd(origin).env("GIT_CONFIG_GLOBAL", "/dev/null")
    .quiet();

  const env = { ...NO_RUNTIME, PATH: `${dirname(Deno.execPath())}:${machine.tools}` };
  await $`deno task install --prefix ${machine.prefix}`.cwd(clone).env(env).quiet("stdout");
  for (const folder of [origin, clone]) remove(folder);
  await $`diff -rq ${DIST}/bundle ${machine.prefix}/lib/agent-harness/bundle`;
  const { code, stderr } = await machine.sh(["-c", "git init -q app && cd app && agent-harness init --yes"]);
  assert.equal(code, 0, stderr);
});

Deno.test("a target that is asked for is compiled or refused, never swapped for the portable form", async () => {
  using machine = new BareMachine();
  const out = join(machine.home, "release");
  const packed = await script("package", "--target", "x86_64-pc-windows-msvc", "--out", out);
  assert.match(packed.stderr, /^error: Cannot make the archive: deno compile failed/);
  assert.ok(packed.code !== 0 && !exists(out));

  const compiled = await script("compile", "--target", "linux");
  assert.notEqual(compiled.code, 0);
  assert.ok(compiled.stderr.includes(TARGETS.join(", ")), compiled.stderr);
});

Deno.test("the workflow builds, and the install script knows, each target and no other", () => {
  for (const file of [".github/workflows/release.yml", "install.sh"]) {
    const named = Deno.readTextFileSync(join(ROOT, file)).match(/\b\w+64-(?:unknown|apple|pc)-[\w-]+/g);
    assert.deepEqual(named, TARGETS, file);
  }
});
