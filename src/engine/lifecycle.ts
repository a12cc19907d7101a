// Runs the lifecycle scripts of one event, in the user's checkout and with the feature's state on stdin.
import { stateView } from "../views/chain_files.ts";
import { spendOf } from "../core/budget.ts";
import type { CheckResult } from "../core/events.ts";
import { isBlocking, type NOTICES, scriptsFor, type ScriptStep } from "../core/lifecycle.ts";
import { narrate } from "../views/narration.ts";
import { nextSteps } from "../core/next_step.ts";
import type { Phase } from "../core/progress.ts";
import { runCheck } from "./workspaces/run_check.ts";
import type { Feature } from "./feature/feature.ts";
import { ScriptCopy, serviceOf } from "./feature/scripts.ts";

/** Returns the failure of a blocking script, after which the same scripts are still due. */
export async function crossEdge(
  feature: Feature,
  { edge, name, task, attempt }: ScriptStep,
  signal: AbortSignal,
): Promise<CheckResult | undefined> {
  const [event, phase] = [`${edge}_${name}`, { name, task, attempt }];
  const results = await runScripts(feature, event, signal, phase);
  const blocker = results.find(({ name, passed }) => !passed && isBlocking(name));
  await feature.record({
    type: "scripts_ran",
    event,
    results,
    ...!blocker && { crossed: { edge, ...phase } },
  });
  return blocker;
}

export async function notify(feature: Feature, event: typeof NOTICES[number]): Promise<void> {
  const results = await runScripts(feature, event, new AbortController().signal);
  if (results.length > 0) await feature.record({ type: "scripts_ran", event, results });
}

async function runScripts(
  feature: Feature,
  event: string,
  signal: AbortSignal,
  phase?: Phase,
): Promise<CheckResult[]> {
  const { project, project: { config }, home } = feature;
  const names = scriptsFor(project, event);
  if (names.length === 0) return [];
  using copy = new ScriptCopy(project, config.hooks);
  const options = {
    cwd: home,
    policy: { kind: "user" } as const,
    log: "scripts",
    signal,
    stdin: `${JSON.stringify(stateFor(feature, event, phase))}\n`,
    env: { HARNESS_EVENT: event, HARNESS_SERVICE: serviceOf(home, feature.facts()) },
  };
  const results: CheckResult[] = [];
  for (const name of names) {
    const script = { name, command: copy.command(name), timeout: config.scripts.hook_timeout };
    const result = await runCheck(feature, script, options);
    results.push({ ...result, command: name, output: result.output.replaceAll(`${copy.dir}/`, "") });
    if (phase && !result.passed && isBlocking(name)) break;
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
    commit: closed?.type === "committed" ? closed.commit : null,
    spend: spendOf(facts.progress),
    history: feature.entries().flatMap((entry) => narrate(entry, facts) ?? []),
  };
}
