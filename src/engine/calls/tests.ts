// Takes in what the tester wrote: new test files, and the proofs that its reply names.
import { basename } from "node:path";
import { outline } from "../../core/documents/markdown.ts";
import { readProofs } from "../../core/documents/plan_terms.ts";
import type { Parsed } from "../../core/documents/replies.ts";
import type { Event } from "../../core/events.ts";
import { faultOfCommand } from "../../core/proofs.ts";
import { isTestSide, isToolSettings } from "../../core/test_files.ts";
import { controlGate } from "../../core/write_gates.ts";
import { secretsIn } from "../evidence/secrets.ts";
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
  const files = changes.filter(({ path, added, mode }) =>
    added && mode.startsWith("100") && (isTestSide(path) || named.includes(path)) && !isToolSettings(path) &&
    basename(path) !== "conftest.py" && !controlGate(feature.id, path)
  ).map(({ path, mode, object }) => ({ path, mode, object }));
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
  if (problems.length > 0) return { problems };

  await snapshots.keep(tree, facts.progress.base.commit);
  return { value: { type: "tests_written", files, proofs, ...separation } };
}
