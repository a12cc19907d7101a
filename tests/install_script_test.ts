// install.sh, against a loopback server. A two-line script stands in for the compiled binary.
import $ from "dax";
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { writeExecutable } from "../scripts/build/portable.ts";
import { ROOT } from "../scripts/project.ts";
import { exists, listFolder, remove, writeAtomic } from "../src/exec/system/files.ts";
import { isExecutable } from "../src/exec/system/executable.ts";
import { BareMachine } from "./support/bare_machine.ts";

const ARCHIVE = `agent-harness-${Deno.build.target}.tar.gz`;
const TOOLS = ["tar", "gzip", "curl", "wget", "sha256sum", "shasum"];

async function release(machine: BareMachine, script: string) {
  const cwd = join(machine.home, "stage");
  writeExecutable(join(cwd, "agent-harness/agent-harness"), `#!/bin/sh\n${script}\n`);
  const archive = await $`tar -czf - agent-harness`.cwd(cwd).bytes();
  const sum = createHash("sha256").update(archive).digest("hex");
  return { [ARCHIVE]: archive, SHA256SUMS: `${"0".repeat(64)}  other.tar.gz\n${sum}  ${ARCHIVE}\n` };
}

async function installFrom(machine: BareMachine, files, ...args: string[]) {
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const file = files[new URL(url).pathname.slice(1)];
    return new Response(file, { status: file ? 200 : 404 });
  });
  return await machine.install("--from", `http://127.0.0.1:${server.addr.port}/`, ...args);
}

const versionOn = async (machine) => (await machine.sh(["-c", "agent-harness --version"])).stdout.trim();

Deno.test("install.sh installs and upgrades, with either downloader and either checksum tool", async () => {
  for (
    const tools of [["curl", "sha256sum"], ["wget", "shasum"]].filter((pair) => pair.every(isExecutable))
  ) {
    using machine = new BareMachine("tar", "gzip", ...tools);
    writeAtomic(join(machine.prefix, "lib/agent-harness/bundle/main.mjs"), "an earlier, portable one");
    for (const version of ["1.0.0", "1.1.0"]) {
      const { stdout, stderr } = await installFrom(machine, await release(machine, `echo ${version}`));
      const program = join(machine.prefix, "bin/agent-harness");
      assert.deepEqual([stdout, stderr], [
        `Installed agent-harness ${version} (compiled) as ${program}\n`,
        "",
      ]);
      assert.equal(await versionOn(machine), version);
    }
    assert.deepEqual(listFolder(join(machine.prefix, "lib")), []);
  }
});

Deno.test("install.sh runs nothing unverified, and a failure keeps what was installed", async () => {
  using machine = new BareMachine(...TOOLS);
  const good = await release(machine, "echo 1.0.0");
  await installFrom(machine, good);
  const other = await release(machine, 'echo >"$HOME/ran"; echo 2.0.0');
  const refused = async (files, code, cause) => {
    const ran = await installFrom(machine, files);
    assert.match(ran.stderr, cause);
    assert.equal(ran.code, code);
    assert.equal(await versionOn(machine), "1.0.0");
    assert.deepEqual(listFolder(join(machine.prefix, "lib")), []);
  };
  await refused({ ...other, SHA256SUMS: good.SHA256SUMS }, 1, /does not match its checksum/);
  await refused({ ...other, [ARCHIVE]: other[ARCHIVE].slice(0, 50) }, 1, /does not match its checksum/);
  await refused({ ...other, SHA256SUMS: "<html>Sign in</html>" }, 1, /does not list/);
  await refused({ ...other, SHA256SUMS: undefined }, 2, /Cannot get .*SHA256SUMS/);
  await refused(await release(machine, "exit 1"), 2, /does not run on this machine/);
  for (const tool of ["sha256sum", "shasum"]) remove(join(machine.tools, tool));
  await refused(other, 2, /cannot be verified/);
  assert.ok(!exists(join(machine.home, "ran")));
});

Deno.test("install.sh takes a prefix as people type it, and says when it is not on PATH", async () => {
  using machine = new BareMachine(...TOOLS);
  const files = await release(machine, "echo 1.0.0");
  for (const args of [["--prefix", "Jo's $tools/"], ["--prefix=~/Jo's $tools"]]) {
    const { stderr } = await installFrom(machine, files, ...args);
    assert.equal(stderr, `hint: Add ${machine.home}/Jo's $tools/bin to PATH, where the hooks look for it\n`);
    Deno.removeSync(join(machine.home, "Jo's $tools/bin/agent-harness"));
  }
});

Deno.test("install.sh asks for the repository, version and platform that it should", async () => {
  using machine = new BareMachine();
  // This curl only says what it was asked for.
  writeExecutable(join(machine.tools, "curl"), '#!/bin/sh\necho "$@" >&2\n');
  const asked = async (run) => (await run).stderr.match(/https:\S+/g);
  const files = (folder, archive = ARCHIVE) =>
    ["SHA256SUMS", archive].map((name) => `https://github.com/OWNER/NAME/releases/${folder}/${name}`);
  assert.match((await machine.install()).stderr, /names no repository\nhint: .*--repository/);
  assert.match((await machine.install("--prefix")).stderr, /--prefix needs a value/);
  assert.match((await machine.install("--force")).stderr, /Unknown option --force/);
  assert.deepEqual(await asked(machine.install("--repository", "OWNER/NAME")), files("latest/download"));

  const published = join(machine.home, "published.sh");
  const source = Deno.readTextFileSync(join(ROOT, "install.sh"));
  writeAtomic(published, source.replace(/^repository=$/m, "$&OWNER/NAME").replace(/^version=$/m, "$&1.2.3"));
  assert.deepEqual(await asked(machine.sh([published, "--version", "v2.0.0"])), files("download/v2.0.0"));

  const pretend = (system, processor) =>
    writeExecutable(
      join(machine.tools, "uname"),
      `#!/bin/sh\n[ $1 = -s ] && echo ${system} || echo ${processor}\n`,
    );
  pretend("Darwin", "arm64");
  const forMac = files("download/v1.2.3", "agent-harness-aarch64-apple-darwin.tar.gz");
  assert.deepEqual(await asked(machine.sh([published])), forMac);
  pretend("Linux", "riscv64");
  assert.match((await machine.sh([published])).stderr, /no release for Linux riscv64/);
});
