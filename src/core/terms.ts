// The terms that a person accepted, and whether a changed plan stays within them.
import type { Plan, Proof, Task } from "./chain.ts";
import { covers, overlap } from "./footprint.ts";

export interface Terms {
  plan: Plan;
  /** Commands by name: the project's checks and the plan's own. */
  checks: Record<string, string>;
}

/** Each way in which `proposed` allows more than `accepted`. An agent may make any change that has none. */
export function loosenings(accepted: Terms, proposed: Terms): string[] {
  const before = accepted.plan.tasks;
  const all = (list: (task: Task) => string[]): string[] => before.flatMap(list);
  const [scope, testChanges] = [all((task) => task.footprint), all((task) => task.testChanges)];
  const dropped = Object.entries(accepted.checks).filter(([name, command]) =>
    proposed.checks[name] !== command
  );
  const proofs = new Set(proposed.plan.proofs.map(identity));
  return [
    ...dropped.map(([name, command]) => `removes the check ${name} (${command})`),
    ...taskCheckLoosenings(accepted, proposed),
    ...accepted.plan.proofs.filter((proof) => proof.kind !== "review" && !proofs.has(identity(proof)))
      .map(({ criteria }) => `changes the proof of ${criteria.join(", ")}`),
    ...proposed.plan.tasks.flatMap((task) => {
      // Scope that moves to another task takes its bans along, or renaming a task would shed them.
      const own = before.filter(({ id }) => id === task.id);
      const gained = task.footprint.filter((entry) =>
        !own.some(({ footprint }) => isWithin(entry, footprint))
      );
      const bans = before.filter((old) => own.includes(old) || overlap(gained, old.footprint));
      return [
        ...task.footprint.filter((entry) => !isWithin(entry, scope)).map((entry) =>
          `lets ${task.id} change ${entry}`
        ),
        ...bans.flatMap((old) => old.forbidden).filter((entry) => !isWithin(entry, task.forbidden))
          .map((entry) => `lifts the ban on ${entry}`),
        ...bans.flatMap((old) => old.forbiddenCommands).filter((text) =>
          !task.forbiddenCommands.includes(text)
        )
          .map((text) => `lifts the ban on the command ${text}`),
        ...bans.some((old) => old.freezesTests) && !task.freezesTests
          ? ["lifts the ban on test changes"]
          : [],
        ...task.testChanges.filter((entry) => !isWithin(entry, testChanges))
          .map((entry) => `lets ${task.id} weaken the tests in ${entry}`),
      ];
    }),
  ].filter((text, index, texts) => texts.indexOf(text) === index);
}

/** A task loses a check when its own is dropped or changed, or when a new one of its own hides the plan's. */
function taskCheckLoosenings(accepted: Terms, proposed: Terms): string[] {
  const ownOf = ({ plan }: Terms, id: string): Task["checks"] =>
    plan.tasks.find((task) => task.id === id)?.checks ?? {};
  const ids = new Set([...accepted.plan.tasks, ...proposed.plan.tasks].map(({ id }) => id));
  return [...ids].flatMap((id) => {
    const [before, after] = [ownOf(accepted, id), ownOf(proposed, id)];
    const running = Object.values({ ...proposed.checks, ...after });
    return Object.entries({ ...accepted.checks, ...before })
      .filter(([name, command]) =>
        (Object.hasOwn(before, name) || Object.hasOwn(after, name)) && !running.includes(command)
      )
      .map(([name, command]) => `removes the check ${name} (${command}) from ${id}`);
  });
}

export function describeScope(
  { footprint, forbidden, forbiddenCommands, testChanges, freezesTests }: Task,
): string {
  const parts: [string, string[]][] = [
    ["", footprint],
    ["but not ", [...forbidden, ...freezesTests ? ["any test"] : []]],
    ["may weaken the tests in ", testChanges],
    ["may not run ", forbiddenCommands],
  ];
  return parts.flatMap(([label, items]) => items.length > 0 ? label + items.join(", ") : []).join("; ");
}

/** Errs towards no: a glob is within only itself, or a folder that holds all of it. */
function isWithin(entry: string, footprint: string[]): boolean {
  const isGlob = (text: string): boolean => /[*?{[]/.test(text);
  const holders = isGlob(entry)
    ? footprint.map((each) => each.replace(/\/\*\*$/, "/")).filter((each) => !isGlob(each))
    : footprint;
  return footprint.includes(entry) || covers(holders, entry);
}

function identity({ criteria, kind, check, args, tests }: Proof): string {
  return JSON.stringify([criteria, kind, check, args, tests]);
}
