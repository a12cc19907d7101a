// The launcher and the bundler, tried on a small program that reports what it sees.
import assert from "node:assert/strict";
import { join } from "node:path";
import { buildPortable } from "../scripts/build/portable.ts";
import { ROOT } from "../scripts/project.ts";
import { listFolder, remove, writeAtomic } from "../src/exec/system/files.ts";
import { exec } from "./support/commands.ts";

const PROBE = {
  "main.ts": `
    import { restoreEnvironment, selfCommand } from ${JSON.stringify(join(ROOT, "src/exec/system/self.ts"))};
    import { join } from "node:path";
    import text from "./asset.ts" with { type: "text" };
    import bytes from "./asset.wasm" with { type: "bytes" };
    restoreEnvironment();
    const env = new TextDecoder().decode(new Deno.Command("/usr/bin/env").outputSync().stdout);
    const { parsed } = await import("./lazy.ts");
    const assets = [text, [...bytes], join("a", "..", "b"), parsed];
    console.log(JSON.stringify({ args: Deno.args, self: selfCommand(), env: env.trim().split("\\n"), assets }));`,
  "lazy.ts": `import { z } from "zod";
    import legacy from "./legacy.cjs";
    export const parsed = z.string().parse(legacy);`,
  "legacy.cjs": `module.exports = require("util").format("%s!", "required");`,
  "asset.ts": "é, kept as text\n",
  "asset.wasm": "\0asm",
};

interface Seen {
  args: string[];
  self: string[];
  env: string[];
  assets: unknown[];
}

Deno.test("a portable build", async (t) => {
  const scratch = Deno.realPathSync(Deno.makeTempDirSync());
  using _cleanUp = { [Symbol.dispose]: () => remove(scratch) };
  const project = join(scratch, "My Projects (é) #1");
  const dist = join(project, "dist");
  const program = join(dist, "agent-harness");
  for (const [name, text] of Object.entries(PROBE)) writeAtomic(join(scratch, "source", name), text);
  await buildPortable(join(scratch, "source/main.ts"), dist);

  async function run(command: string, args: string[] = [], own = {}): Promise<Seen> {
    const env = { HOME: scratch, PATH: dist, ...own };
    const { stdout, stderr } = await exec([command, ...args], { cwd: project, env });
    assert.equal(stderr, "");
    return JSON.parse(stdout);
  }

  await t.step("holds its assets and dependencies, and passes arguments on as they are", async () => {
    const args = ["two words", "", "--help", "--", "$HOME"];
    const seen = await run(program, args);
    assert.deepEqual(seen.args, args);
    assert.deepEqual(seen.assets, [PROBE["asset.ts"], [0, 97, 115, 109], "b", "required!"]);
  });

  await t.step("finds itself by a relative path, through PATH and through links", async () => {
    Deno.symlinkSync("dist/agent-harness", join(project, "first"));
    Deno.symlinkSync(join(project, "first"), join(scratch, "second"));
    for (
      const line of ["dist/agent-harness", "agent-harness", "../second", "cd dist; PATH=: agent-harness"]
    ) {
      assert.deepEqual((await run("/bin/sh", ["-c", line])).self, [program], line);
    }
  });

  await t.step("gives its children the user's environment", async () => {
    for (const own of [{}, { DENO_NO_UPDATE_CHECK: "mine" }] as Record<string, string>[]) {
      // Every shell sets these for itself.
      const seen = (await run(program, [], own)).env.filter((line) => !/^(?:PWD|OLDPWD|SHLVL|_)=/.test(line));
      const given = Object.entries({ HOME: scratch, PATH: dist, ...own }).map((entry) => entry.join("="));
      assert.deepEqual(seen.sort(), given.sort());
    }
  });

  await t.step("neither reads nor adds to the project that it is run in", async () => {
    writeAtomic(join(project, "deno.json"), "{ broken");
    writeAtomic(
      join(project, "package.json"),
      '{ "type": "commonjs", "dependencies": { "x": "file:none" } }',
    );
    const before = listFolder(project);
    assert.deepEqual((await run(program, ["ok"])).args, ["ok"]);
    writeAtomic(join(project, "package.json"), "{ broken");
    assert.deepEqual((await run(program, ["ok"])).args, ["ok"]);
    assert.deepEqual(listFolder(project), before);
  });

  await t.step("loads no Node built-in in its entry, and leaves out zod's locales", () => {
    const texts = listFolder(join(dist, "bundle")).map(({ name }) => {
      return { name, text: Deno.readTextFileSync(join(dist, "bundle", name)) };
    });
    for (const { name, text } of texts) {
      assert.equal(text.includes('"node:'), name.startsWith("lazy"), name);
      assert.doesNotMatch(text, /Entrada inv/);
    }
  });

  await t.step("keeps the runtime and drops old chunks when built again", async () => {
    const runtime = Deno.statSync(join(dist, "runtime/deno")).ino;
    writeAtomic(join(scratch, "source/main.ts"), "");
    await buildPortable(join(scratch, "source/main.ts"), dist);
    assert.equal(Deno.statSync(join(dist, "runtime/deno")).ino, runtime);
    assert.deepEqual(listFolder(join(dist, "bundle")).map(({ name }) => name), ["main.mjs"]);
  });
});
