// All that is known of a feature. The next step and every gate are pure functions of this.
import { type Chain, INTEGRATION, type Task } from "./chain.ts";
import { type Config, DEFAULT_CHECK_TIMEOUT, roleSettings } from "./config.ts";
import type { EntryOf } from "./events.ts";
import { type Footprint, throughLinks, withLockfiles } from "./footprint.ts";
import { type Progress, taskProgress } from "./progress.ts";
import { awaitedBy, type TaskGraph } from "./schedule.ts";

export interface Facts {
  id: string;
  config: Config;
  chain: Chain;
  progress: Progress;
  /** The hash of each part that approval signs, as the part stands now. */
  signature: Record<string, string>;
  /** What past tasks in this repository cost against their forecast. Absent counts as 1. */
  calibration?: number;
}

export interface Check {
  name: string;
  command: string;
  timeout: number;
  base_url?: string;
  /** Set for a validator, whose `command` is then only the name of its file. */
  validator?: boolean;
}

type Settings = Pick<Facts, "config" | "progress">;

/** The configured checks, or else those detected on the base commit. */
export function projectChecks({ config, progress }: Settings): Check[] {
  if (config.checks) return Object.entries(config.checks).map(([name, check]) => ({ name, ...check }));
  return Object.entries(progress.base.detected.checks)
    .map(([name, command]) => ({ name, command, timeout: DEFAULT_CHECK_TIMEOUT }));
}

/** The project's checks with the plan's, then those of `task`. The later win by name. A quick task has only its own. */
export function checksOf(facts: Settings & Pick<Facts, "chain">, task?: string): Check[] {
  const { plan } = facts.chain;
  const project = new Map(projectChecks(facts).map((check) => [check.name, check]));
  const checks = new Map(facts.progress.opened.track === "quick" ? [] : project);
  for (
    const [name, command] of Object.entries({
      ...plan?.checks,
      ...plan?.tasks.find(({ id }) => id === task)?.checks,
    })
  ) {
    checks.set(name, { timeout: DEFAULT_CHECK_TIMEOUT, ...project.get(name), name, command });
  }
  const validators = validatorsOf(facts.config);
  for (const { name } of validators) checks.delete(name);
  return [...validators, ...checks.values()];
}

/** The checks that an agent can run by itself, which a validator is not. */
export function commandsOf(facts: Settings & Pick<Facts, "chain">, task?: string): string[] {
  return checksOf(facts, task).filter(({ validator }) => !validator).map(({ command }) => command);
}

/** They run on every track. A file that is no script, or whose name starts with `_`, is only there for the others. */
function validatorsOf({ validators = {}, scripts }: Config): Check[] {
  return Object.entries(validators)
    .filter(([file, text]) => !file.startsWith("_") && (/\.sh$/i.test(file) || text.startsWith("#!")))
    .map(([file]) => ({
      name: `validator:${file}`,
      command: file,
      timeout: scripts.validator_timeout,
      validator: true,
    }));
}

/** Every command that an approval lets run as a check. One that is a single task's says so in its name. */
export function signedChecks(facts: Settings & Pick<Facts, "chain">): Omit<Check, "timeout">[] {
  const ofTasks = (facts.chain.plan?.tasks ?? []).flatMap(({ id, checks }) =>
    Object.entries(checks).map(([name, command]) => ({ name: `${name} for ${id}`, command }))
  );
  return [...checksOf(facts), ...ofTasks];
}

/** An empty `workspace.setup` turns the detected one off. */
export function setupOf({ config, progress }: Settings): Check | undefined {
  const command = (config.workspace.setup ?? progress.base.detected.setup)?.trim();
  return command ? { name: "setup", command, timeout: config.workspace.setup_timeout } : undefined;
}

/** The signed parts that have changed since the last approval. */
export function lapsedParts({ progress, signature }: Facts): string[] {
  const signed = progress.approval?.signature ?? {};
  return Object.keys(signed).filter((part) => signed[part] !== signature[part]);
}

export function isApproved(facts: Facts): boolean {
  return facts.progress.approval !== undefined && !facts.progress.isWithdrawn &&
    lapsedParts(facts).length === 0;
}

/** The task graph, if it was computed from the plan as it stands. */
export function currentGraph({ progress: { graph }, signature, config }: Facts): TaskGraph | undefined {
  const { plan_sha256, dependency_depth } = graph?.generated_from ?? {};
  return plan_sha256 === signature.plan && dependency_depth === config.dependency_depth ? graph : undefined;
}

/** A path that leads through a link stands for its target too, since that is the file which an edit changes. */
export function plannedTasks({ chain, progress }: Facts): Task[] {
  const [tasks, { links }] = [chain.plan?.tasks ?? [], progress.base.detected];
  return links
    ? tasks.map((task) => ({
      ...task,
      footprint: throughLinks(task.footprint, links),
      forbidden: throughLinks(task.forbidden, links),
    }))
    : tasks;
}

export function unfinishedTasks(facts: Facts): Task[] {
  return plannedTasks(facts).filter((task) => !taskProgress(facts.progress, task.id).done);
}

/** The one task with this id, or all of them for the integration. */
export function tasksIn(facts: Facts, id: string): Task[] {
  return plannedTasks(facts).filter((task) => id === INTEGRATION || task.id === id);
}

export function footprintOf(facts: Facts, id: string): Footprint {
  return tasksIn(facts, id).flatMap(({ footprint, forbidden }): Footprint => {
    const entries = withLockfiles(footprint);
    return forbidden.length > 0 ? [{ entries, except: forbidden }] : entries;
  });
}

/** The unfinished tasks that this one has to wait for. */
export function blockersOf(facts: Facts, id: string): string[] {
  if (id === INTEGRATION) return unfinishedTasks(facts).map((task) => task.id);
  const graph = currentGraph(facts);
  return graph ? awaitedBy(graph, id, (task) => taskProgress(facts.progress, task).done) : [];
}

/** The amendment that waits for a person, unless the plan that it would replace has changed since. */
export function pendingRequest(
  { progress: { request }, signature }: Facts,
): EntryOf<"amendment_requested"> | undefined {
  return request?.replaces === signature.plan ? request : undefined;
}

/** Only harness_architect names a service. */
export function isTicket({ chain, progress }: Facts): boolean {
  return progress.opened.service !== undefined && (chain.plan?.tasks.length ?? 0) <= 1;
}

/** A ticket has a tool for each of its steps, and none for a tester. */
export function hasTester(facts: Facts): boolean {
  const { config, progress: { opened: { track } } } = facts;
  const { off, provider: named } = config.roles.tester ?? {};
  const isCustom = Object.hasOwn(config.providers, roleSettings(config, "tester").provider);
  return track !== "quick" && !isTicket(facts) && !off && (named !== undefined || !isCustom);
}
