// Runs each criterion's tests twice: on the final tree, and on the base code with those tests laid over it.
import { unsafeArgument, withArguments } from "../../exec/arguments.ts";
import { isTestFile, NOT_RUN } from "../../tools/test_guard/test_files.ts";
import { testsRan } from "../../exec/test_count.ts";
import { DRAFTS, type Problem, type Proof } from "../../core/chain.ts";
import type { ProofResult } from "../../core/events.ts";
import { type Check, checksOf, type Facts } from "../../core/facts.ts";
import { covers, declaresDependencies } from "../../core/footprint.ts";
import { faultOnBase, faultOnFinal, type ProofRun, runnableProofs } from "../../core/proofs.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import type { Clone } from "../workspaces/clone.ts";
import { runProjectCommand } from "../workspaces/run_check.ts";
import { withoutOthers } from "../workspaces/turns.ts";

export interface ProveOptions {
  /** The final tree, and the tree before the change. */
  changeset: string;
  base: string;
}

type Run = ProofRun & { output: string };

const KEPT_OUTPUT = 2000;

/** A proof is an approved check with arguments, and never free shell. */
export function proofCommandProblems(facts: Facts): Problem[] {
  return runnableProofs(facts).flatMap((proof) => {
    const checks = checksOf(facts).filter(({ validator }) => !validator);
    const check = checks.find(({ name }) => name === proof.check);
    const unsafe = proof.args.find(unsafeArgument);
    const inline = proof.tests.find((path) => path.endsWith(".rs") && !isTestFile(path));
    const message = checks.length === 0
      ? `The proof names the check "${proof.check}", but there are no checks: add "checks" to harness.config.json`
      : !check
      ? `The proof's check "${proof.check}" is none of: ${checks.map(({ name }) => name).join(", ")}`
      : unsafe
      ? `The proof's argument "${unsafe}" ${unsafeArgument(unsafe)}`
      : inline
      ? `The tests in ${inline} cannot be run without its code: put them under tests/, or use "kind: review"`
      : !commandOf(proof, check)
      ? `The check "${check.name}" cannot take arguments: leave "args" out, and the whole check is the proof`
      : undefined;
    return message ? [{ rule: "plan" as const, file: DRAFTS.planner, line: proof.line, message }] : [];
  });
}

export async function prove(room: Clone, { changeset, base }: ProveOptions): Promise<ProofResult[]> {
  const { snapshots, project } = room.owner;
  const facts = room.owner.facts();
  const checks = checksOf(facts);
  // A clash with another check would look like a failure for want of the change.
  using _turn = await withoutOthers(project, "checks");
  const run = async (check: Check, tree: string): Promise<Run> => {
    const key = `${tree} ${check.command}`;
    const known = runs.get(key) ?? await runOnce(room, check);
    runs.set(key, known);
    return known;
  };
  // Criteria often share their tests.
  const runs = new Map<string, Run>();
  const files = runnableProofs(facts).length > 0 ? await snapshots.files(changeset) : [];

  // Built files are ignored by git, so each tree needs its own build, or it would run another's.
  const build = async (): Promise<void> => {
    for (const check of checks.filter(({ name }) => /^(build|compile)/i.test(name))) {
      await runOnce(room, check);
    }
  };

  await room.show(changeset);
  await build();
  const trials = [];
  for (const proof of runnableProofs(facts)) {
    const approved = checks.find(({ name }) => name === proof.check);
    const command = approved && commandOf(proof, approved);
    const check = approved && command ? { ...approved, command } : undefined;
    const missing = proof.tests.filter((entry) => !files.some(({ path }) => covers([entry], path)));
    const final = check && missing.length === 0 ? await run(check, changeset) : undefined;
    const fault = final
      ? faultOnFinal(final)
      : check
      ? `cannot find ${missing.join(", ")}`
      : "is no approved check";
    trials.push({ proof, check, fault, output: final?.output ?? "" });
  }

  const runOn = async (check: Check, tree: string): Promise<Run> => {
    if (!runs.has(`${tree} ${check.command}`)) {
      await room.show(tree);
      await build();
    }
    return await run(check, tree);
  };

  const [changes, reverse] = [
    await snapshots.changes(base, changeset),
    await snapshots.changes(changeset, base),
  ];
  for (const trial of trials) {
    const { proof, check } = trial;
    if (trial.fault || !check) continue;
    // Helpers, fixtures and dependencies go too, or a test would fail on the base for want of those.
    const isTest = ({ path }: Change): boolean =>
      covers(proof.tests, path) || isTestFile(path) || NOT_RUN.test(path) || declaresDependencies(path);
    const before = await runOn(check, await snapshots.overlay(base, changes.filter(isTest)));
    Object.assign(trial, { fault: faultOnBase(proof, before), output: before.output });
    const isNew = changes.some(({ path, added }) => added && covers(proof.tests, path));
    if (!trial.fault || proof.kind !== "preserved" || isNew) continue;
    // A file that also tests the new code may not even load on the base. Its old tests then have to hold on both.
    const asItWas = await snapshots.overlay(changeset, reverse.filter(isTest));
    if (!faultOnFinal(await runOn(check, base)) && !faultOnFinal(await runOn(check, asItWas))) {
      trial.fault = undefined;
    }
  }

  return trials.map(({ proof: { criteria, kind, tests, check: name }, check, fault, output }) => ({
    criteria,
    kind,
    command: check?.command ?? name,
    tests,
    proven: !fault,
    outcome: fault ??
      (kind === "new" ? "fails before the change and passes after" : "passes before and after"),
    output: fault ? output.slice(-KEPT_OUTPUT) : "",
  }));
}

function commandOf({ args }: Proof, { command }: Check): string | undefined {
  return args.length > 0 ? withArguments(command, args) : command;
}

async function runOnce({ owner, dir, env, use: { signal } }: Clone, check: Check): Promise<Run> {
  const policy = { kind: "check", workspace: dir } as const;
  const result = await runProjectCommand(owner, check, { cwd: dir, policy, env, log: "proofs", signal });
  const exitCode = result.ending === "exited" ? result.exitCode : undefined;
  return { exitCode, tests: testsRan(result.tail)?.ran, output: result.output };
}
