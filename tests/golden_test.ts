// What the release showed to scripts and hosts is still there. Additions and new wording pass.
import assert from "node:assert/strict";
import { lost, outlineJson, outlineSchema } from "./golden/outline.ts";
import { exportsOf, SURFACES } from "./golden/surfaces.ts";
import { PROGRAM } from "./support/project.ts";

const golden = (name) => Deno.readTextFileSync(new URL(`golden/${name}.txt`, import.meta.url));

Deno.test("every released command, argument, flag and choice is still offered", async () => {
  assert.deepEqual(lost(golden("flags"), await SURFACES.flags(PROGRAM)), []);
});

Deno.test("the JSON of a feature's way from the queue to main keeps its keys, types and values", async () => {
  assert.deepEqual(lost(golden("pipeline"), await SURFACES.pipeline(PROGRAM)), []);
});

Deno.test("the JSON of the commands that need no loop keeps its keys, types and values", async () => {
  assert.deepEqual(lost(golden("tools"), await SURFACES.tools(PROGRAM)), []);
});

Deno.test("every released MCP tool takes what it took, and requires nothing more", async () => {
  const [released, tools] = [golden("mcp"), await SURFACES.mcp(PROGRAM)];
  assert.deepEqual(lost(released, tools), []);
  for (const section of released.split(/^# /m).slice(1)) {
    const [name, ...lines] = section.split("\n");
    const known = lines.map((line) => line.split(" ")[0]);
    const added = tools[name].filter((line) => /^\$\.\w+ /.test(line) && !known.includes(line.split(" ")[0]));
    assert.deepEqual(added.filter((line) => !line.includes(" optional")), [], name);
  }
});

Deno.test("mod.ts keeps its exports", async () => {
  assert.deepEqual(lost(golden("exports"), await exportsOf(import.meta.resolve("../mod.ts"))), []);
});

Deno.test("an outline survives additions and new wording, and no removal, renaming or retyping", () => {
  const lostFrom = (outline, before) => (after) =>
    lost(`# it\n${outline(before).join("\n")}`, { it: outline(after) });

  const task = { id: "a", status: "done" };
  const before = { message: "Two words", cost: 1, commit: null, tasks: [task] };
  const json = lostFrom(outlineJson, before);
  const tasks = [{ id: "b" }, { ...task, more: 1 }];
  assert.deepEqual(json({ message: "Other words", cost: 2, commit: "abc", tasks, more: true }), []);
  assert.deepEqual(json({ ...before, cost: "1" }), ["it: $ lacks cost:number"]);
  assert.deepEqual(json({ message: "", cost: 1, sha: null, tasks }), ["it: $ lacks commit"]);
  assert.deepEqual(json({ ...before, tasks: [] }), ["it: $.tasks[] is gone"]);
  assert.deepEqual(json({ ...before, tasks: [{ id: "a", status: "ok" }] }), [
    'it: $.tasks[] lacks status="done"',
  ]);

  const input = (choices, required = []) => ({ properties: { track: { enum: choices } }, required });
  const schema = lostFrom(outlineSchema, input(["quick"]));
  assert.deepEqual(schema(input(["quick", "strict"])), []);
  assert.deepEqual(schema(input(["fast"], ["track"])), ['it: $.track lacks optional "quick"']);
  assert.deepEqual(lost("# it\n", {}), ["it: gone"]);
});
