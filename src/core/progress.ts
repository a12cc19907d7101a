// Folds a journal into where its feature stands.
import { INTEGRATION } from "./chain.ts";
import type { Entry, EntryOf } from "./events.ts";
import type { Role } from "./roles.ts";
import type { TaskGraph } from "./schedule.ts";
import { followTaskCommits, type TaskCommits } from "./task_commits.ts";
import { followTester, NO_TESTS, type TesterProgress } from "./tester.ts";
import type { Usage } from "./usage.ts";
import type { Finding } from "./verdict.ts";

export interface Progress {
  opened: EntryOf<"opened">;
  base: EntryOf<"based">;
  /** The base tree with the work of every passed task. */
  accepted: string;
  imported?: EntryOf<"imported">;
  calls: Map<string, Call>;
  graph?: TaskGraph;
  approval?: EntryOf<"approved">;
  /** The last approval that was given afresh, and not carried over by an amendment. */
  signed?: EntryOf<"approved">;
  amendments: EntryOf<"amended">[];
  /** An amendment that waits for a person. */
  request?: EntryOf<"amendment_requested">;
  version?: EntryOf<"versioned">;
  dependencies?: EntryOf<"baselined">;
  acknowledgements: EntryOf<"deps_acknowledged">[];
  milestones: EntryOf<"milestone">[];
  pullRequest?: EntryOf<"pull_request">;
  landed?: EntryOf<"landed">;
  /** Each revision of the architecture, and what people have said of it. */
  discussion: EntryOf<"drafted" | "discussed" | "signed_off">[];
  /** Feedback that the architect has yet to act on. */
  objection?: EntryOf<"discussed">;
  /** The hashes of the architecture that a person has signed, and not objected to since. */
  signedOff: string[];
  /** A person has rejected what was approved, so even the same plan needs a new approval. */
  isWithdrawn?: boolean;
  /** A plan has been approved since the version was settled, and may name another level. */
  isVersionStale?: boolean;
  /** The feedback that the planner has yet to act on. */
  rejection?: string;
  confirmations: EntryOf<"confirmation">[];
  /** The phases that lifecycle scripts have seen start, and not yet end. */
  phases: Phase[];
  baseline?: EntryOf<"checked">;
  /** The latest run of the approved checks that counted as a pass. */
  lastGreen?: EntryOf<"checked">;
  /** The latest run on the whole change. */
  final?: EntryOf<"checked">;
  tester: TesterProgress;
  /** A person's notes, and whether a developer has yet to act on the last. */
  revisions: EntryOf<"revised">[];
  isRevisionDue?: boolean;
  /** The roles for which a person has had words since their last call began, so that its reply does not answer those. */
  untold: Set<Role>;
  dismissed: Finding[];
  /** The commit on which a reopened feature goes on. */
  reopened?: EntryOf<"reopened">;
  isLandingWanted?: boolean;
  undone?: EntryOf<"undone">;
  /** The checks that have both failed and passed on the same files. */
  flaky: Set<string>;
  /** Why checks ran with no sandbox, if any did. */
  unconfined?: string;
  /** Checks that failed on a red base and have not passed since. */
  stillRed: string[];
  byproducts: string[];
  tasks: Map<string, TaskProgress>;
  taskCommits: TaskCommits;
  strays: { task: string; file: string }[];
  /** The tool calls that a gate has stopped, so that one which two hooks saw counts once. */
  gated: Set<string>;
  /** What a person's `requeue` wipes. Spend is not part of it. */
  sinceResume: SinceResume;
  parked?: EntryOf<"parked">;
  resumedAt?: string;
  /** A quick task is being done in place, by an agent that the harness neither starts nor pays. */
  solo?: boolean;
  /** Set while a checkout holds it, on whichever machine. */
  activated?: EntryOf<"activated">;
  /** Why nothing is happening, if the last entry says so. */
  holdUp?: EntryOf<"waiting" | "stalled">;
  closed?: EntryOf<"committed" | "completed" | "abandoned">;
  updatedAt: string;
}

/** A stage, or one of the three parts of an attempt at a task. */
export interface Phase {
  name: string;
  task?: string;
  attempt?: number;
}

export interface Call {
  started: EntryOf<"call_started">;
  usage: Usage | null;
  ended?: EntryOf<"call_ended">;
}

export interface TaskProgress {
  /** Attempts that have ended. The one under way is the next number. */
  attempts: number;
  done: boolean;
  /** It had passed, and what it is asked to do has changed since. Its earlier work is in the tree. */
  reopened?: boolean;
  verdicts: EntryOf<"judged">[];
  /** The failure that the next developer has to mend. */
  failure?: EntryOf<"judged">;
  work?: EntryOf<"worked">;
  /** Whether `work` is waiting to be judged. */
  submitted: boolean;
  /** The latest run of the checks; a pass lasts only as long as its attempt. */
  checked?: EntryOf<"checked">;
}

export interface SinceResume {
  /** A person answered, and no role has redrafted a document since. */
  answered: boolean;
  /** An agent has been sent to a task. */
  dispatched?: boolean;
  failures: Failure[];
  strays: number;
  refusedReplies: EntryOf<"reply_refused">[];
  rewrites: EntryOf<"rewritten">[];
  commitRefusal?: EntryOf<"commit_refused">;
  bypass?: EntryOf<"bypassed">;
  /** Attempts at one task, in place of the config's `retries`. */
  attemptLimit?: number;
}

export type Failure = EntryOf<"judged"> & { digest: string; denied: string[] };

export function startProgress(opened: EntryOf<"opened">, base: EntryOf<"based">): Progress {
  return {
    opened,
    base,
    accepted: base.tree,
    calls: new Map(),
    amendments: [],
    discussion: [],
    signedOff: [],
    phases: [],
    confirmations: [],
    acknowledgements: [],
    milestones: [],
    tester: { joined: NO_TESTS },
    revisions: [],
    untold: new Set(),
    dismissed: [],
    flaky: new Set(),
    stillRed: [],
    byproducts: [],
    tasks: new Map(),
    taskCommits: { made: [], owed: [] },
    strays: [],
    gated: new Set(),
    sinceResume: cleanSlate(false),
    updatedAt: base.at,
  };
}

export function taskProgress(progress: Progress, id: string): TaskProgress {
  return progress.tasks.get(id) ?? { attempts: 0, done: false, verdicts: [], submitted: false };
}

export function hasWork(progress: Progress): boolean {
  return progress.accepted !== progress.base.tree || progress.tasks.values().some((task) => task.work);
}

/** Null while it is open, and if it closed with no commit or is known only from a checkout. */
export function commitOf({ closed }: Progress): string | null {
  return closed?.type === "committed" ? closed.commit : null;
}

/** Its commit, if that is still for `land` to take further. */
export function unlandedCommit(progress: Progress): string | null {
  return progress.landed || progress.undone || progress.pullRequest?.url ? null : commitOf(progress);
}

export function failuresOf(progress: Progress, task: string): Failure[] {
  return progress.sinceResume.failures.filter((failure) => failure.task === task);
}

export function refusalsOf(progress: Progress, role: Role, task?: string): EntryOf<"reply_refused">[] {
  return progress.sinceResume.refusedReplies.filter((reply) => reply.role === role && reply.task === task);
}

/** Moves `progress` on by one entry. It works in place, so that a long journal is folded once. */
export function apply(progress: Progress, entry: Entry): void {
  progress.updatedAt = entry.at;
  if (entry.type === "document") return;
  progress.holdUp = entry.type === "waiting" || entry.type === "stalled" ? entry : undefined;
  followTaskCommits(progress, entry);
  followTester(progress.tester, entry);
  switch (entry.type) {
    case "track_chosen":
      progress.opened = { ...progress.opened, track: entry.track };
      break;
    case "based":
      if (entry.commit !== progress.base.commit) {
        Object.assign(progress, { accepted: entry.tree, dependencies: undefined, version: undefined });
      }
      progress.base = entry;
      progress.baseline = undefined;
      break;
    case "imported":
      progress.imported = entry;
      progress.accepted = entry.tree;
      break;
    case "call_started":
      progress.calls.set(entry.call, { started: entry, usage: null });
      if (entry.task) progress.sinceResume.dispatched = true;
      progress.untold.delete(entry.role);
      break;
    case "call_used":
    case "call_ended":
      updateCall(progress, entry);
      break;
    case "drafted":
      forgetRefusals(progress, entry.role);
      progress.sinceResume.answered = false;
      if (entry.role === "planner" && !progress.untold.has("planner")) progress.rejection = undefined;
      if (entry.role === "architect") discuss(progress, entry);
      break;
    case "discussed":
    case "signed_off":
      discuss(progress, entry);
      break;
    case "scripts_ran":
      if (entry.crossed) cross(progress, entry.crossed);
      break;
    case "confirmation":
      progress.confirmations.push(entry);
      break;
    case "reply_refused":
      progress.sinceResume.refusedReplies.push(entry);
      break;
    case "scheduled":
      progress.graph = entry.graph;
      break;
    case "approved":
      approve(progress, entry);
      break;
    case "overridden":
      if (entry.attempt_limit) progress.sinceResume.attemptLimit = entry.attempt_limit;
      break;
    case "rejected":
      reject(progress, entry.feedback);
      break;
    case "activated":
    case "cleared":
      progress.activated = entry.type === "activated" ? entry : undefined;
      progress.solo = entry.type === "activated" && entry.solo;
      break;
    case "amendment_requested":
      progress.request = entry;
      break;
    case "amended":
    case "amendment_refused":
      if (entry.type === "amended") progress.amendments.push(entry);
      progress.request = undefined;
      break;
    case "versioned":
      if (entry.tree !== progress.accepted) reopenIntegration(progress);
      progress.accepted = entry.tree;
      Object.assign(progress, { version: entry, isVersionStale: false });
      break;
    case "baselined":
      progress.dependencies = entry;
      break;
    case "deps_acknowledged":
      progress.acknowledgements.push(entry);
      break;
    case "milestone":
      progress.milestones.push(entry);
      break;
    case "pull_request":
      progress.pullRequest = entry;
      break;
    case "landed":
      if (entry.commit) Object.assign(progress, { landed: entry, undone: undefined });
      break;
    case "worked":
      if (progress.solo) startOver(progress, entry);
      Object.assign(touch(progress, entry.task), { work: entry, submitted: entry.submitted });
      break;
    case "tests_written":
      forgetRefusals(progress, "tester");
      voidFinalChecks(progress);
      break;
    case "tests_refused":
      if (!entry.dropped) voidFinalChecks(progress);
      break;
    case "tests_joined":
      progress.accepted = entry.tree;
      break;
    case "revised":
      progress.revisions.push(entry);
      progress.isRevisionDue = true;
      progress.untold.add("developer");
      voidFinalChecks(progress);
      break;
    case "dismissed":
      progress.dismissed.push(entry.finding);
      break;
    case "reopened":
      Object.assign(progress, {
        reopened: entry,
        closed: undefined,
        activated: undefined,
        undone: undefined,
        accepted: entry.tree,
        lastGreen: undefined,
      });
      progress.taskCommits.made.push(entry);
      reopenIntegration(progress);
      break;
    case "landing_wanted":
      progress.isLandingWanted = true;
      break;
    case "undone":
      Object.assign(progress, { undone: entry, landed: undefined, isLandingWanted: false });
      break;
    case "strayed":
      progress.strays.push(...entry.files.map((file) => ({ task: entry.task, file })));
      progress.sinceResume.strays += entry.files.length;
      break;
    case "checked":
      recordChecks(progress, entry);
      break;
    case "judged":
      judge(progress, entry);
      break;
    case "rewritten":
      progress.accepted = entry.tree;
      progress.sinceResume.rewrites.push(entry);
      reopenIntegration(progress);
      break;
    case "commit_refused":
      progress.sinceResume.commitRefusal = entry;
      break;
    case "gated":
      if (entry.tool_use) progress.gated.add(entry.tool_use);
      break;
    case "bypassed":
      progress.sinceResume.bypass = entry;
      break;
    case "parked":
      progress.parked = entry;
      break;
    case "resumed":
      progress.parked = undefined;
      progress.resumedAt = entry.at;
      if (!entry.keeps_request) progress.request = undefined;
      progress.sinceResume = cleanSlate(entry.answered);
      if (!progress.baseline?.passed) progress.baseline = undefined;
      break;
    case "committed":
    case "completed":
    case "abandoned":
      progress.closed = entry;
      progress.parked = undefined;
  }
}

function cleanSlate(answered: boolean): SinceResume {
  return { answered, failures: [], strays: 0, refusedReplies: [], rewrites: [] };
}

/** An agent that works by itself hands in all of its work each time, so nothing stands from the last time. */
function startOver(progress: Progress, { task, from }: EntryOf<"worked">): void {
  Object.assign(progress, {
    accepted: from,
    phases: [],
    isRevisionDue: false,
    sinceResume: cleanSlate(false),
  });
  Object.assign(touch(progress, task), { done: false, checked: undefined });
}

function touch(progress: Progress, id: string): TaskProgress {
  const task = taskProgress(progress, id);
  progress.tasks.set(id, task);
  return task;
}

function updateCall(progress: Progress, entry: EntryOf<"call_used" | "call_ended">): void {
  const call = progress.calls.get(entry.call);
  if (!call) return;
  call.usage = entry.usage ?? call.usage;
  if (entry.type !== "call_ended") return;
  call.ended = entry;
  const hasFinished = call.started.role === "developer" && ["replied", "failed"].includes(entry.outcome);
  if (hasFinished && !progress.untold.has("developer")) progress.isRevisionDue = false;
}

function forgetRefusals(progress: Progress, role: Role, task?: string): void {
  const settled = refusalsOf(progress, role, task);
  progress.sinceResume.refusedReplies = progress.sinceResume.refusedReplies.filter((r) =>
    !settled.includes(r)
  );
}

function cross(progress: Progress, { edge, ...phase }: Phase & { edge: "pre" | "post" }): void {
  const others = progress.phases.filter((open) => !isSamePhase(open, phase));
  progress.phases = edge === "pre" ? [...others, phase] : others;
}

export function isSamePhase(a: Phase, b: Phase): boolean {
  return a.name === b.name && a.task === b.task && a.attempt === b.attempt;
}

function discuss(progress: Progress, turn: Progress["discussion"][number]): void {
  progress.discussion.push(turn);
  if (turn.type === "signed_off") progress.signedOff.push(turn.hash);
  if (turn.type === "discussed" && turn.revise) {
    Object.assign(progress, { objection: turn, signedOff: [] });
    progress.untold.add("architect");
    reject(progress, `It has to follow the architecture, as revised after this: ${turn.text}`);
  } else if (turn.type === "signed_off" || turn.type === "drafted" && !progress.untold.has("architect")) {
    progress.objection = undefined;
  }
}

function reject(progress: Progress, feedback: string): void {
  progress.rejection = [progress.rejection, feedback].filter(Boolean).join("\n\n");
  progress.isWithdrawn = true;
  progress.untold.add("planner");
}

/** Finished tasks that it does not touch are kept, but evidence about the whole holds only for what was signed at the time. */
function approve(progress: Progress, entry: EntryOf<"approved">): void {
  const { signature: before, tasks: asked = {} } = progress.approval ?? {};
  progress.approval = entry;
  if (entry.amendment === undefined) progress.signed = entry;
  Object.assign(progress, {
    rejection: undefined,
    objection: undefined,
    isWithdrawn: false,
    isVersionStale: true,
  });
  if (!entry.auto && entry.signature.architecture) progress.signedOff.push(entry.signature.architecture);
  const wasRun = ({ command }: { command: string }): boolean =>
    progress.baseline?.results.some((result) => result.command === command) ?? false;
  // The base was tried before the plan was signed, and so without the plan's own checks.
  if (!before && !entry.checks.every((check) => check.validator || wasRun(check))) {
    progress.baseline = undefined;
  }
  if (!before || Object.entries(entry.signature).every(([part, hash]) => before[part] === hash)) return;
  // A check that an amendment adds may well be one that only the feature makes pass.
  if (!hasWork(progress) && entry.amendment === undefined) progress.baseline = undefined;
  progress.lastGreen = undefined;
  for (const [id, task] of progress.tasks) {
    if (task.checked?.passed) task.checked = undefined;
    if (task.done && asked[id] !== entry.tasks[id]) Object.assign(task, { done: false, reopened: true });
  }
  reopenIntegration(progress);
}

function recordChecks(progress: Progress, entry: EntryOf<"checked">): void {
  progress.byproducts = [...new Set([...progress.byproducts, ...entry.byproducts])];
  for (const { name, flaky } of entry.results) if (flaky) progress.flaky.add(name);
  progress.unconfined = entry.room?.reason ?? progress.unconfined;
  if (entry.passed) progress.lastGreen = entry;
  if (entry.task === INTEGRATION) progress.final = entry;
  if (entry.task) {
    touch(progress, entry.task).checked = entry;
  } else {
    progress.baseline = entry;
    progress.stillRed = failedChecks(entry);
  }
}

function judge(progress: Progress, entry: EntryOf<"judged">): void {
  const task = touch(progress, entry.task);
  const { work, checked } = task;
  const done = entry.verdict.status === "pass";
  task.verdicts.push(entry);
  Object.assign(task, { attempts: entry.attempt, done, submitted: false, failure: done ? undefined : entry });
  if (checked?.passed) task.checked = undefined;
  forgetRefusals(progress, entry.source === "security" ? "security" : "reviewer", entry.task);
  // A hollow test gets its one repair beside the retries.
  if (entry.source === "hollow") return;
  if (!done) {
    progress.sinceResume.failures.push({ ...entry, digest: work?.digest ?? "", denied: work?.denied ?? [] });
    return;
  }
  task.work = undefined;
  progress.accepted = entry.accepted ?? progress.accepted;
  if (checked) progress.stillRed = failedChecks(checked);
  if (entry.task !== INTEGRATION) reopenIntegration(progress);
}

function reopenIntegration(progress: Progress): void {
  const integration = progress.tasks.get(INTEGRATION);
  if (integration) Object.assign(integration, { done: false, failure: undefined, checked: undefined });
  // There is no longer anything to confirm.
  if (progress.parked?.park.kind === "confirmation") progress.parked = undefined;
}

/** Unlike a reopening, this keeps a failure that is yet to be mended. */
function voidFinalChecks(progress: Progress): void {
  const { failure } = taskProgress(progress, INTEGRATION);
  reopenIntegration(progress);
  if (failure) touch(progress, INTEGRATION).failure = failure;
}

function failedChecks({ results }: EntryOf<"checked">): string[] {
  return results.filter((result) => !result.passed).map((result) => result.name);
}
