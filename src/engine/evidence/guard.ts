// Holds a change to the test guard. Only the approved plan can excuse a weaker test or check.
import { isTestFile } from "../../tools/test_guard/test_files.ts";
import { checksOf, type Facts, tasksIn } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import type { Feature } from "../feature/feature.ts";

export interface Weakening {
  file: string;
  detail: string;
}

export async function weakenings(
  { snapshots }: Feature,
  facts: Facts,
  task: string,
  { from, to }: { from: string; to: string },
): Promise<Weakening[]> {
  const changed = (await snapshots.changes(from, to)).map(({ path }) => path);
  if (changed.length === 0) return [];
  const tasks = tasksIn(facts, task);
  const frozen = tasks.every(({ freezesTests }) => freezesTests) ? changed.filter(isTestFile) : [];
  if (frozen.length > 0) {
    return frozen.map((file) => ({ file, detail: "This task may not change a test file. Put it back" }));
  }

  const { guardTests } = await import("../../tools/test_guard/guard.ts");
  const [before, after] = [await snapshots.tree(from), await snapshots.tree(to)];
  const findings = await guardTests({
    before,
    after,
    changed,
    commands: checksOf(facts, task).map(({ command }) => command),
  });
  const allowed = tasks.flatMap(({ testChanges }) => testChanges);
  return findings.filter(({ file }) => !covers(allowed, file)).map(({ file, subject, detail }) => (
    {
      file,
      detail: `"${subject}" ${
        detail.replace(/\.$/, "")
      }. Put it back: only test_changes in the approved plan allows this`,
    }
  ));
}
