// Stores the repositories that a release leaves behind. They stand for what users have, so never edit them.
// Usage: deno run -A tests/released/record.ts <the release's agent-harness>
import assert from "node:assert/strict";
import { fail } from "../support/scripted_agent.ts";
import { emptyProject, save } from "./archive.ts";
import { CONFIG, FILES, SCRIPT } from "./sample.ts";

const [program] = Deno.args;
const ADD = ["queue", "add", "add f", "--id", "f"];
const AUTO = [...ADD, "--auto-approve"];
const asking = {
  reviewer: ({ task }) => task === "b" ? fail("Which b?", "ambiguity", "src/b.txt") : undefined,
};

async function record(name: string, commands: string[][], script = {}): Promise<void> {
  await using project = await emptyProject({ ...SCRIPT, ...script });
  for (const [path, text] of Object.entries(FILES)) project.write(path, text);
  project.configure(CONFIG);
  await project.commitAll("Start");
  for (const args of commands) {
    const { code, stderr } = await project.exec([program, ...args]);
    assert.equal(code, 0, stderr);
  }
  await save(project, name);
}

await record("queued", [AUTO]);
await record("awaiting_approval", [ADD, ["loop"]]);
await record("parked", [ADD, ["loop"], ["approve", "f"], ["loop"]], asking);
await record("committed", [AUTO, ["loop"]]);
await record("installed", [["init", "--yes"]]);
