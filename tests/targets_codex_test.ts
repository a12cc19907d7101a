// What `init --target codex` writes, loaded by the real Codex CLI. Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { CODEX } from "./support/agent_clis.ts";
import { startModelServer } from "./support/model_server.ts";
import { TestProject } from "./support/project.ts";

const tool = (name, input) => ({ name: `mcp__agent_harness.${name}`, input });
const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");

async function installed(server) {
  const project = await TestProject.create({
    path: [await CODEX.binDir()],
    files: { "src/old.txt": "old\n" },
    name: "it's a repo",
  });
  Object.assign(project.env, CODEX.setUp(server.url, project.home));
  assert.match(
    (await project.run("init", "--target", "codex", "--yes")).stderr,
    /trust the project[^]*\/hooks/,
  );
  await project.commitAll("Install");
  return project;
}

/** Stores what Codex's trust screen and its /hooks screen would. */
async function trust(project) {
  const store = (text) =>
    Deno.writeTextFileSync(join(project.home, ".codex/config.toml"), text, { append: true });
  store(`[projects.${JSON.stringify(project.root)}]\ntrust_level = "trusted"\n`);
  const codex = project.spawn(["codex", "app-server"], { stdin: "piped", stderr: "null" });
  const input = codex.stdin.getWriter();
  const send = (message) => input.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
  await send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface({ input: Readable.fromWeb(codex.stdout) })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) await send({ id: 2, method: "hooks/list", params: { cwds: [project.root] } });
    if (id !== 2) continue;
    for (const { key, currentHash } of result.data[0].hooks) {
      store(`[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
    }
    await input.close();
  }
  await codex.status;
}

async function codex(project, cwd = "") {
  const flags = [
    'approval_policy="never"',
    'mcp_servers.agent-harness.default_tools_approval_mode="approve"',
    // Codex then waits for the server, which a scripted model would outrun, and stops if it fails.
    "mcp_servers.agent-harness.required=true",
  ].map((setting) => `--config=${setting}`);
  const ran = await project.exec(
    ["codex", "exec", "--sandbox=danger-full-access", `--model=${CODEX.model}`, ...flags, "Go"],
    { cwd: join(project.root, cwd) },
  );
  assert.equal(ran.code, 0, ran.stderr);
  return ran;
}

Deno.test("Codex, once trusted, does a quick task and is refused stray patches and an early commit", async () => {
  const steps = [
    [tool("harness_create", { task: "Greet", thread_id: "f", allowed_paths: ["src/"] }), /src\//],
    [CODEX.write("../stray.txt", "no"), /\[footprint\] stray\.txt[^]*harness_amend/],
    [
      {
        name: "apply_patch",
        input: { text: patch("*** Update File: old.txt", "*** Move to: ../moved.txt", "@@", "-old", "+new") },
      },
      /\[footprint\] moved\.txt/,
    ],
    [
      CODEX.shell(`cd .. && apply_patch <<'EOF'\n${patch("*** Delete File: README.md")}EOF`),
      /\[footprint\] README/,
    ],
    [CODEX.write("a.txt", "hello"), /Success/],
    [CODEX.shell("git add -A && git commit -m Early"), /\[commit\]/],
    [CODEX.shell("agent-harness abandon f"), /\[person\]/],
    [CODEX.shell("agent-harness next"), /Do this task yourself/],
    [tool("harness_update", { status: "completed", commit: true }), /finished/],
  ];
  await using server = startModelServer(({ turn, lastToolResults }) => {
    if (turn > 0) assert.match(lastToolResults[0].text, steps[turn - 1][1]);
    return steps[turn] ? { tools: [steps[turn][0]] } : { text: "Done" };
  });
  await using project = await installed(server);
  assert.match(
    (await project.try("doctor")).stdout,
    /warning +untrusted.*project[^]*skips the hooks for PreToolUse/,
  );
  await trust(project);
  await project.run("doctor");

  await codex(project, "src");
  assert.match(server.requests[0].prompt, /agent-harness in Codex/);
  assert.equal(server.requests.length, steps.length + 1);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.deepEqual(
    project.journal().filter(({ type }) => type === "gated").map(({ decision, rule }) =>
      `${decision} ${rule}`
    ),
    ["footprint", "footprint", "footprint", "commit", "person"].map((rule) => `refused ${rule}`),
  );
});

Deno.test("Codex is told of an active feature, and kept at it where Stop blocks", async () => {
  await using server = startModelServer(() => ({ text: "Done" }));
  await using project = await installed(server);
  await trust(project);
  project.configure({ gates: { stop_blocks: true } });
  await project.run("use", "--new", "Greet", "--id", "f", "--track", "quick");
  await codex(project);
  assert.match(server.requests[0].system, /FEATURE:\*\* f\b/);
  assert.equal(server.requests.length, 2);
  assert.match(JSON.stringify(server.requests[1].body.input), /is unfinished.*harness_next/);
});

Deno.test("a teammate's Codex without the program meets no failing hook or server", async () => {
  await using server = startModelServer(({ turn }) =>
    turn === 0 ? { tools: [CODEX.write("mine.txt", "mine")] } : { text: "Done" }
  );
  await using project = await installed(server);
  await trust(project);
  Deno.removeSync(join(project.bin, "agent-harness"));
  const { stderr } = await codex(project);
  assert.doesNotMatch(stderr, /fail/i);
  assert.equal(project.read("mine.txt"), "mine\n");
  assert.deepEqual(server.requests[0].tools.filter((name) => name.includes("harness")), []);
});
