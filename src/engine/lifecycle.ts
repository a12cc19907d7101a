// Tells of one event: in a notice, and to its lifecycle scripts, which run in the user's checkout with the state on stdin.
import { basename, join } from "node:path";
import { stateView } from "../views/chain_files.ts";
import { spendOf } from "../core/budget.ts";
import type { CheckResult } from "../core/events.ts";
import { isBlocking, type NOTICES, scriptsFor, type ScriptStep } from "../core/lifecycle.ts";
import { narrate } from "../views/narration.ts";
import { nextSteps } from "../core/next_step.ts";
import { commitOf, type Phase } from "../core/progress.ts";
import { runCheck } from "./workspaces/run_check.ts";
import { type Feature, openFeature } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";
import { sendNotice } from "./notices/send.ts";
import { featureNotice, type RunEnd, runNotice } from "./notices/wording.ts";
import { ScriptCopy, serviceOf } from "./feature/scripts.ts";

/** Returns the failure of a blocking script, after which the same scripts are still due. */
export async function crossEdge(
  feature: Feature,
  { edge, name, task, attempt }: ScriptStep,
  signal: AbortSignal,
): Promise<CheckResult | undefined> {
  const [event, phase] = [`${edge}_${name}`, { name, task, attempt }];
  const results = await runFeatureScripts(feature, event, signal, phase);
  const blocker = results.find(({ name, passed }) => !passed && isBlocking(name));
  await feature.record({
    type: "scripts_ran",
    event,
    results,
    ...!blocker && { crossed: { edge, ...phase } },
  });
  return blocker;
}

export async function notify(
  feature: Feature,
  event: Exclude<typeof NOTICES[number], "run_ended">,
): Promise<void> {
  if (event !== "completed") sendNotice(feature.project, featureNotice(feature.facts(), event));
  const results = await runFeatureScripts(feature, event, new AbortController().signal);
  if (results.length > 0) await feature.record({ type: "scripts_ran", event, results });
}

export async function notifyLanded(project: Project, id: string): Promise<void> {
  await notify(await openFeature(project, id), "landed");
}

/** Returns the scripts that failed, since a run has no journal to hold them. */
export async function notifyRunEnded(project: Project, end: RunEnd): Promise<CheckResult[]> {
  const { root, stateDir } = project.repository;
  const notice = runNotice(basename(root), end);
  sendNotice(project, notice);
  const host = { project, home: root, liveLog: () => join(stateDir, "run_ended.log") };
  const results = await runScripts(host, notice.event, {
    service: basename(root),
    state: () => ({ ...notice, ...end }),
    signal: new AbortController().signal,
  });
  return results.filter(({ passed }) => !passed);
}

function runFeatureScripts(
  feature: Feature,
  event: string,
  signal: AbortSignal,
  phase?: Phase,
): Promise<CheckResult[]> {
  return runScripts(feature, event, {
    service: serviceOf(feature.home, feature.facts()),
    state: () => stateFor(feature, event, phase),
    signal,
    canBlock: phase !== undefined,
  });
}

async function runScripts(
  host: Pick<Feature, "project" | "home" | "liveLog">,
  event: string,
  { service, state, signal, canBlock }: {
    service: string;
    state(): object;
    signal: AbortSignal;
    canBlock?: boolean;
  },
): Promise<CheckResult[]> {
  const { project, project: { config }, home } = host;
  const names = scriptsFor(project, event);
  if (names.length === 0) return [];
  using copy = new ScriptCopy(project, config.hooks);
  const options = {
    cwd: home,
    policy: { kind: "user" } as const,
    log: "scripts",
    signal,
    stdin: `${JSON.stringify(state())}\n`,
    env: { HARNESS_EVENT: event, HARNESS_SERVICE: service },
  };
  const results: CheckResult[] = [];
  for (const name of names) {
    const script = { name, command: copy.command(name), timeout: config.scripts.hook_timeout };
    const result = await runCheck(host, script, options);
    results.push({ ...result, command: name, output: result.output.replaceAll(`${copy.dir}/`, "") });
    if (canBlock && !result.passed && isBlocking(name)) break;
  }
  return results;
}

function stateFor(feature: Feature, event: string, phase?: Phase): object {
  const facts = feature.facts();
  const { opened, parked, closed } = facts.progress;
  return {
    ...stateView(facts, closed?.type === "committed"),
    event,
    task: phase?.task ?? null,
    attempt: phase?.attempt ?? null,
    description: opened.description,
    service: serviceOf(feature.home, facts),
    track: opened.track,
    stage: nextSteps(facts).stage,
    folder: feature.folder,
    question: parked?.park ?? null,
    commit: commitOf(facts.progress),
    spend: spendOf(facts.progress),
    history: feature.entries().flatMap((entry) => narrate(entry, facts) ?? []),
  };
}
