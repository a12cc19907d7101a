// Takes in what the tester wrote: new test files, and the proofs that its reply names.
import { basename } from "node:path";
import { outline } from "../../core/documents/markdown.ts";
import { readProofs } from "../../core/documents/plan_terms.ts";
import type { Parsed } from "../../core/documents/replies.ts";
import type { Event } from "../../core/events.ts";
import { faultOfCommand } from "../../core/proofs.ts";
import { isToolSettings, TESTERS_PATTERNS } from "../../core/test_files.ts";
import { oneLine } from "../../core/text.ts";
import { isToolOutput } from "../../core/tool_output.ts";
import { controlGate } from "../../core/write_gates.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import { secretsIn } from "../../tools/secrets/in_change.ts";
import type { Feature } from "../feature/feature.ts";
import type { Assignment } from "./assignment.ts";

export interface Separation {
  /** The tester had a clone of its own. */
  isolated: boolean;
  /** It and the developers are different agents, and neither has seen the other's files. */
  blind: boolean;
}

export async function testsIn(
  feature: Feature,
  reply: string,
  tree: string,
  { shown }: Assignment,
  separation: Separation,
): Promise<Parsed<Event>> {
  const facts = feature.facts();
  const { snapshots } = feature;
  const problems: string[] = [];
  const criteria = facts.chain.discovery?.criteria.map(({ id }) => id) ?? [];
  const proofs = readProofs(outline(reply), (_, message) => problems.push(message)).filter(({ kind }) =>
    kind === "new"
  );
  const named = proofs.flatMap(({ tests }) => tests);

  const from = separation.isolated ? facts.progress.base.tree : shown;
  const changes = await snapshots.changes(from, tree);
  const files = changes.filter((change) => isTestersFile(feature, change, named))
    .map(({ path, mode, object }) => ({ path, mode, object }));
  // A clone is thrown away, but in a checkout these would stay, as if they were the user's.
  const strays = changes.filter((change) =>
    !isTestersFile(feature, change, named) && !isToolOutput(change.path)
  );
  if (!separation.isolated && strays.length > 0) {
    const paths = oneLine(strays.map(({ path }) => path).join(", "), 300);
    problems.push(
      `You may only add test files, but these changed: ${paths}. Put back those that you changed`,
    );
  }
  for (const proof of proofs) {
    const missing = proof.tests.find((path) => !files.some((file) => file.path === path));
    const unknown = proof.criteria.find((id) => !criteria.includes(id));
    const problem = faultOfCommand(facts, proof) ?? (unknown && `There is no criterion ${unknown}`) ??
      (missing && `${missing} is no new test file. Add files of your own, and edit none`);
    if (problem) problems.push(problem);
  }
  if (proofs.length === 0 && files.length > 0) {
    problems.push("The reply has no ```proof block for the files that you wrote");
  }
  const secrets = await secretsIn(feature, { from, to: await snapshots.overlay(from, files) });
  problems.push(...secrets.map(({ file, detail }) => `${file}: ${detail}`));
  if (problems.length > 0) {
    return { problems: [...problems, "Your new files were not kept, so write them again"] };
  }

  await snapshots.keep(tree, facts.progress.base.commit);
  return { value: { type: "tests_written", files, proofs, ...separation } };
}

/** `named` lists the tests that their paths may not give away. */
export function isTestersFile({ id }: Feature, { path, added, mode }: Change, named: string[]): boolean {
  const isTest = named.includes(path) ||
    TESTERS_PATTERNS.some((pattern) => new RegExp(pattern).test(path)) && !isToolOutput(path);
  return isTest && added === true && mode.startsWith("100") && !isToolSettings(path) &&
    basename(path) !== "conftest.py" && !controlGate(id, path);
}
