// Puts an attempt to every kind of evidence that needs no agent, cheapest first, and records what came of it.
import { INTEGRATION } from "../../core/chain.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { taskProgress } from "../../core/progress.ts";
import { failure, isAmong } from "../../core/verdict.ts";
import type { Feature } from "../feature/feature.ts";
import type { Workspaces } from "../workspaces/pool.ts";
import { withoutTests, withWork } from "../workspaces/trees.ts";
import { roomOf } from "./baseline.ts";
import { checks } from "./checks.ts";
import { conflicts } from "./conflicts.ts";
import type { Evidence, Trial } from "./evidence.ts";
import { expectations } from "./expectations.ts";
import { frozenTests } from "./frozen_tests.ts";
import { landedProofs } from "./landed_proofs.ts";
import { localPaths } from "./local_paths.ts";
import { hollowProofs, proofs } from "./proofs.ts";
import { secrets } from "./secrets.ts";
import { testersProofs } from "./testers_proofs.ts";

const EVIDENCE: Evidence[] = [
  frozenTests,
  secrets,
  localPaths,
  conflicts,
  testersProofs,
  checks,
  landedProofs,
  expectations,
  proofs,
  hollowProofs,
];

const LISTED_FINDINGS = 20;

/** In a checkout the tasks of one wave share their files, so they are checked together. */
export async function checkTask(
  feature: Feature,
  task: string,
  { clones, checkout, signal }: Workspaces,
): Promise<void> {
  const facts = feature.facts();
  const signed = signedTerms(facts);
  const { base, accepted, dismissed } = facts.progress;
  const { work, attempts } = taskProgress(facts.progress, task);
  const shown = await (checkout?.snapshot() ?? withWork(feature, facts, task, accepted));
  const own = task === INTEGRATION ? await withoutTests(feature, shown) : shown;
  const spans = [
    ...work ? [{ from: work.from, to: work.tree }] : [],
    ...task === INTEGRATION ? [{ from: base.tree, to: own }] : [],
  ];
  using room = clones.borrow(feature, { signal });
  const trial: Trial = {
    feature,
    facts,
    task,
    room,
    own,
    changeset: own,
    spans,
    reports: new Map(),
    checked: {},
    events: [],
  };

  const verdicts: Event[] = [];
  for (const { source, gather } of EVIDENCE.filter(({ isFinal }) => !isFinal || task === INTEGRATION)) {
    const gathered = await gather(trial);
    if (gathered === "again") {
      return void await feature.record(...trial.events.filter(({ type }) => type !== "tests_joined"));
    }
    const objections = gathered.filter((objection) => !objection.file || !isAmong(dismissed, objection));
    if (objections.length === 0) continue;
    const verdict = failure("mechanical", objections.slice(0, LISTED_FINDINGS));
    verdicts.push({
      type: "judged",
      task,
      attempt: attempts + 1,
      source,
      changeset: trial.changeset,
      verdict,
    });
    break;
  }

  const { changeset, checked: { results, byproducts = [], ...more } } = trial;
  const passed = verdicts.length === 0;
  const checked: Event[] = results
    ? [{ ...more, type: "checked", task, changeset, passed, results, byproducts, ...await roomOf(feature) }]
    : [];
  if (passed) await checkout?.take(await feature.snapshots.changes(shown, changeset));
  // A pass says nothing of terms that were approved while this ran.
  await feature.update((now) =>
    signedTerms(now) === signed ? [...passed ? trial.events : [], ...checked, ...verdicts] : []
  );
}

/** As this process has them, and as last approved, perhaps by one that has read a newer config. */
function signedTerms({ signature, progress: { approval, revisions } }: Facts): string {
  return [
    signature.checks,
    signature.plan,
    approval?.signature.checks,
    approval?.signature.plan,
    revisions.length,
  ].join();
}
