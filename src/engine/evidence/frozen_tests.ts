// A task whose plan forbids it changes no test file.
import { tasksIn } from "../../core/facts.ts";
import { isTestFile } from "../../core/test_files.ts";
import { type Evidence, inspection } from "./evidence.ts";

export const frozenTests: Evidence = inspection(async ({ feature, facts, task }, { from, to }) => {
  if (!tasksIn(facts, task).every(({ freezesTests }) => freezesTests)) return [];
  return (await feature.snapshots.changes(from, to)).filter(({ path }) => isTestFile(path))
    .map(({ path }) => ({ file: path, detail: "This task may not change a test file. Put it back" }));
});
