// Takes in the end of an agent's step. What the agent says counts only as a document, a verdict or a question.
import { INTEGRATION } from "../../core/chain.ts";
import { rulingOn, withRulings } from "../../core/disputes.ts";
import { formatJson } from "../../core/documents/json_file.ts";
import { blockerIn, verdictIn, wideningIn } from "../../core/documents/replies.ts";
import { sha256 } from "../../core/documents/signature.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { MASK } from "../../core/evidence.ts";
import { REPLY_LIMIT, REPLY_TOO_LONG } from "../../core/limits.ts";
import { failuresOf, hasWork, taskProgress } from "../../core/progress.ts";
import { overBudget } from "../../core/requirements.ts";
import { HOST } from "../../core/roles.ts";
import { refusalOfTests } from "../../core/tester.ts";
import { oneLine, printable } from "../../core/text.ts";
import { failure, settle, type Verdict } from "../../core/verdict.ts";
import { mayChange } from "../../core/writer.ts";
import { writeAtomic } from "../../exec/system/files.ts";
import { knownSecrets } from "../../tools/secrets/known_secrets.ts";
import { redact } from "../../tools/secrets/redact.ts";
import { secretsIn } from "../../tools/secrets/in_change.ts";
import { keepCases } from "../feature/cases.ts";
import type { Feature } from "../feature/feature.ts";
import { markMilestone } from "../feature/milestones.ts";
import { droppedWork, keepLeftovers, type Leftovers } from "../workspaces/leftovers.ts";
import { withWork } from "../workspaces/trees.ts";
import { type Assignment, refusedReplyPath } from "./assignment.ts";
import { storeDraft } from "./drafts.ts";
import { testsIn } from "./tests.ts";
import { wideningRequest } from "./widening.ts";

export interface Submission {
  /** `interrupted` is not the agent's doing, and spends no attempt. */
  outcome: { kind: "replied"; reply: string } | { kind: "failed"; reason: string } | { kind: "interrupted" };
  /** The files as the agent left them. */
  tree: string;
  /** What it wrote that the tree cannot hold. */
  leftovers?: Leftovers;
  /** Where the agent worked. Absent in the user's checkout, whose files are not thrown away. */
  isInClone?: boolean;
  /** Commands that it was not allowed to run. */
  denied?: string[];
  /** The end of the call. It goes into the journal in one write with the result, so neither is there alone. */
  ended?: EventOf<"call_ended">;
}

const KEPT_REPLY = 40_000;
const KEPT_WORDS = 800;
const LISTED_STRAYS = 20;

export async function submit(
  feature: Feature,
  assignment: Assignment,
  given: Submission,
): Promise<void> {
  const { step, shown } = assignment;
  const submission = feature.project.team ? await fitToPush(feature, assignment, given) : given;
  const { outcome: told, tree } = submission;
  const outcome = told.kind === "replied" && told.reply.length > REPLY_LIMIT ? REPLY_TOO_LONG : told;
  const ended = submission.ended ? [submission.ended] : [];
  if (step.kind === "implement") {
    const events = await judgeWork(feature, step.task, assignment, { ...submission, outcome });
    return void await feature.record(...ended, ...events);
  }
  if (outcome.kind === "interrupted") return void await feature.record(...ended);

  const reply = outcome.kind === "replied" ? outcome.reply : "";
  const refuse = async (problems: string[]): Promise<void> => {
    writeAtomic(refusedReplyPath(feature, step), reply.length > KEPT_REPLY ? "" : reply);
    await feature.record(...ended, {
      type: "reply_refused",
      role: step.role,
      task: step.task,
      problems: problems.slice(0, 20),
    });
  };
  if (outcome.kind === "failed") return await refuse([outcome.reason]);
  if (step.kind === "test") {
    const { calls } = feature.facts().progress;
    const isHost = calls.get(submission.ended?.call ?? "")?.started.provider === HOST;
    const isolated = submission.isInClone === true;
    const blind = isolated || !isHost && !hasWork(feature.facts().progress);
    const written = await testsIn(feature, reply, tree, assignment, { isolated, blind });
    return written.problems
      ? await refuse(written.problems)
      : void await feature.record(...ended, written.value);
  }

  const touched = (await feature.snapshots.changes(shown, tree)).map(({ path }) => path).join(", ");
  if (touched) {
    return await refuse([
      `The ${step.role} may only read, but these files changed: ${oneLine(touched, 300)}`,
    ]);
  }

  if (step.kind === "draft") {
    const problems = await storeDraft(feature, step.role, reply, ({ chain }) => [...ended, {
      type: "drafted",
      role: step.role,
      text: step.role === "architect" ? chain.architecture?.text : undefined,
    }]);
    return problems.length > 0 ? await refuse(problems) : undefined;
  }
  const claimed = verdictIn(reply);
  if (claimed.problems) return await refuse(claimed.problems);
  const { config, progress } = feature.facts();
  const excessOf = (verdict: Verdict): string | undefined =>
    overBudget(formatJson({ ...verdict, rulings: undefined }), "review_findings", config);
  const { findings } = claimed.value;
  // Minor points block nothing, so they are not worth a second review.
  while (excessOf(claimed.value) && findings.slice(1).some(({ severity }) => severity === "warn")) {
    findings.splice(findings.findLastIndex(({ severity }) => severity === "warn"), 1);
  }
  const excess = excessOf(claimed.value);
  if (excess) return await refuse([`The review ${excess}: keep the findings that matter most`]);
  const source = step.role === "security" ? "security" : "review";
  const earlier = failuresOf(progress, step.task).filter((failure) => failure.source === source);
  const disputes = source === "review" && taskProgress(progress, step.task).checked?.disputes || [];
  const { verdict: ruled, wrong } = withRulings(feature.facts(), claimed.value, disputes);
  const verdict = settle(ruled, earlier.map(({ verdict }) => verdict), progress.dismissed);
  const reason = wrong.map((each) =>
    `"${each.test}" is wrong, the reviewer ruled. ${rulingOn(each, verdict)?.reason ?? ""}`.trim()
  ).join("\n");
  const refusal = wrong.length > 0
    ? [refusalOfTests(progress.tester, [...new Set(wrong.flatMap(({ files }) => files))], reason)]
    : [];
  // New tests mean a new tree, which gets a review of its own.
  if (refusal[0]?.dropped === false && verdict.status === "pass") {
    return void await feature.record(...ended, ...refusal);
  }
  if (source === "security") await recordSecurityVerdict(feature, assignment, verdict, ended);
  else await recordVerdict(feature, { task: step.task, source, changeset: shown, verdict }, ended, refusal);
  if (verdict.status === "fail") await keepCases(feature);
}

/** A team pushes each tree that a journal names, so a secret has to be out of it before any check would find it. */
async function fitToPush(
  feature: Feature,
  { step, shown }: Assignment,
  submission: Submission,
): Promise<Submission> {
  const { snapshots, project } = feature;
  const { tree, outcome } = submission;
  const found = step.kind === "implement" || step.kind === "test"
    ? await secretsIn(feature, { from: shown, to: tree })
    : [];
  if (found.length === 0) return submission;
  const files = found.map(({ file }) => file);
  const texts = await (await snapshots.tree(tree, files)).read(files);
  for (const [file, text] of texts) texts.set(file, await redact(text, knownSecrets(project)));
  const reason = `${found.map(({ detail }) => detail).join(". ")}. It has been replaced with ${MASK}`;
  return {
    ...submission,
    tree: await snapshots.edit(tree, texts),
    outcome: outcome.kind === "interrupted" ? outcome : { kind: "failed", reason },
  };
}

/** Ends an attempt that has passed its checks. On a pass, the task's work joins the feature's tree. */
export async function recordVerdict(
  feature: Feature,
  judgement: Pick<EventOf<"judged">, "task" | "source" | "changeset" | "verdict">,
  before: Event[] = [],
  after: Event[] = [],
): Promise<void> {
  const { task, verdict, changeset } = judgement;
  for (let recorded = false; !recorded;) {
    const facts = feature.facts();
    const onto = facts.progress.accepted;
    const accepted = verdict.status === "pass" ? await withWork(feature, facts, task, onto) : undefined;
    await feature.update(({ progress }) => {
      // A sibling task may have passed meanwhile, and its work must not be lost.
      recorded = progress.accepted === onto;
      if (!recorded) return [];
      const { attempts, checked } = taskProgress(progress, task);
      // A new approval voids the checks, and with them a review that was under way.
      if (judgement.source !== "whole" && (!checked?.passed || checked.changeset !== changeset)) {
        return before;
      }
      return [...before, { type: "judged", ...judgement, attempt: attempts + 1, accepted }, ...after];
    });
  }
  if (task === INTEGRATION && verdict.status === "pass") await markMilestone(feature, "integrated");
}

/** It counts only while the review that it follows still stands. */
async function recordSecurityVerdict(
  feature: Feature,
  { attempt, shown: changeset }: Assignment,
  verdict: Verdict,
  before: Event[],
): Promise<void> {
  await feature.update(({ progress }) =>
    taskProgress(progress, INTEGRATION).done && progress.accepted === changeset
      ? [...before, { type: "judged", task: INTEGRATION, attempt, source: "security", changeset, verdict }]
      : before
  );
}

/** The diff decides, whatever the developer says of it. */
async function judgeWork(
  feature: Feature,
  task: string,
  { attempt, from, shown }: Assignment,
  { outcome, tree, denied = [], leftovers: left }: Submission,
): Promise<Event[]> {
  const leftovers = left && keepLeftovers(feature, { task, attempt }, left);
  if (outcome.kind === "interrupted" && tree === shown && !leftovers) return [];
  await feature.snapshots.keep(tree, feature.facts().progress.base.commit);
  const changes = await feature.snapshots.changes(from, tree);
  const digest = changes.length > 0 ? sha256(JSON.stringify(changes)).slice(0, 16) : "";
  const said = outcome.kind === "replied"
    ? printable(outcome.reply).trim().slice(-KEPT_WORDS).toWellFormed()
    : undefined;
  const worked = {
    type: "worked",
    task,
    attempt,
    from,
    tree,
    digest,
    denied,
    leftovers,
    said,
    submitted: false,
  } as const;
  if (outcome.kind === "interrupted") return [worked];
  const fail = (source: EventOf<"judged">["source"], verdict: Verdict): Event[] => [
    worked,
    { type: "judged", task, attempt, source, changeset: tree, verdict },
  ];

  const facts = feature.facts();
  const files = changes.map(({ path }) => path).filter((path) => !mayChange(facts, task, path));
  const asked = outcome.kind === "replied" ? wideningIn(outcome.reply) : [];
  const finished = outcome.kind === "replied" && asked.length === 0 && files.length > 0;
  const widening = wideningRequest(facts, task, { asked, strayed: files, finished });
  if (files.length > 0) {
    const detail = "This is outside the footprint, so the change is not kept. Do the task without it";
    const errors = files.slice(0, LISTED_STRAYS).map((file) => ({ file, detail }));
    const verdict = failure(asked.length > 0 && widening ? "ambiguity" : "mechanical", errors);
    return [{ type: "strayed", task, files }, ...fail("footprint", verdict), ...widening ? [widening] : []];
  }
  if (widening) return [...fail("developer", failure("ambiguity", [{ detail: widening.reason }])), widening];
  if (outcome.kind === "failed") {
    return fail("developer", failure("mechanical", [{ detail: outcome.reason }]));
  }
  const question = blockerIn(outcome.reply);
  if (question) return fail("developer", failure("ambiguity", [{ detail: oneLine(question, 1000) }]));
  if (digest === "" && task !== INTEGRATION && !taskProgress(facts.progress, task).reopened) {
    const dropped = droppedWork(feature, worked).slice(0, LISTED_STRAYS);
    return fail(
      "developer",
      failure("mechanical", [...dropped, { detail: "The developer changed no file" }]),
    );
  }
  const last = failuresOf(facts.progress, task).at(-1);
  // The same files would get the same review, so it is not paid for.
  if ((last?.source === "review" || last?.source === "security") && last.digest === digest) {
    return fail("developer", { ...last.verdict, repeat_finding: true });
  }
  return [{ ...worked, submitted: true }];
}
