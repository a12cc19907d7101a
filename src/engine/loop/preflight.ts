// Finds a provider that is missing, may not play its role or cannot be held to a limit in dollars, before anything is spent.
import { playersOf } from "../../agents/casting.ts";
import { allowanceOf } from "../../core/budget.ts";
import { HarnessError } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { rolesOf } from "../../core/next_step.ts";
import { type Role, ROLES } from "../../core/roles.ts";
import { assertHostsCanHold, confinementOf } from "../../exec/runner.ts";
import { assertIdentity } from "../../exec/git/commit.ts";
import { readFacts } from "../catalog.ts";
import type { Project } from "../feature/project.ts";
import { providerOf } from "../calls/call.ts";
import { Halt } from "../calls/halt.ts";
import { comesAfter, isPastUntil, type Overrides } from "../calls/overrides.ts";

const BUILDERS: Role[] = ["developer", "tester", "reviewer", "security"];

/** The first fault of a role that one of these features may still need. */
export async function queueFault(
  project: Project,
  ids: string[],
  overrides: Overrides & { maxCostUsd?: number },
): Promise<Halt | undefined> {
  const isSound = !ROLES.some((role) => roleFault(project, role, overrides));
  // A feature's own limit is then checked by its first call, which spares reading the whole queue.
  if (isSound && overrides.maxCostUsd === undefined) return undefined;
  for (const id of ids) {
    // A feature that cannot be read is reported when it is taken.
    const facts = await readFacts(project, id).catch(() => undefined);
    const fault = facts &&
      (featureFault(project, facts, overrides) ?? await priceFault(project, facts, overrides));
    if (fault) return fault;
  }
}

export function featureFault(project: Project, facts: Facts, overrides: Overrides): Halt | undefined {
  return rolesAhead(facts, overrides).map((role) => roleFault(project, role, overrides)).find(Boolean);
}

function rolesAhead(facts: Facts, overrides: Overrides): Role[] {
  if (isPastUntil(facts, overrides)) return [];
  return rolesOf(facts).filter((role) => !(BUILDERS.includes(role) && comesAfter("tasks", overrides.until)));
}

/** A model whose spend the run's limit in dollars, or the feature's, would not see. */
async function priceFault(
  project: Project,
  facts: Facts,
  overrides: Overrides & { maxCostUsd?: number },
): Promise<Halt | undefined> {
  if (overrides.maxCostUsd === undefined && allowanceOf(facts).cost_usd === null) return undefined;
  const { config } = project;
  for (const role of rolesAhead(facts, overrides)) {
    const players = [false, true].flatMap((isRetry) => playersOf(config, role, overrides, { isRetry }));
    try {
      for (const { provider, model } of players) {
        await providerOf(project, provider).assertPriced?.(role, model, config.prices);
      }
    } catch (cause) {
      if (!(cause instanceof HarnessError)) throw cause;
      return new Halt("operational", `Cannot run the ${role}: ${cause.message}`, { cause, hint: cause.hint });
    }
  }
}

function roleFault(project: Project, role: Role, overrides: Overrides): Halt | undefined {
  const { config } = project;
  for (const [index, { provider }] of playersOf(config, role, overrides).entries()) {
    try {
      assertHostsCanHold(config);
      providerOf(project, provider).assertAvailable(
        role,
        confinementOf(config).confined,
      );
    } catch (cause) {
      if (!(cause instanceof HarnessError)) throw cause;
      const message = `Cannot run the ${role}${index > 0 ? "'s fallback" : ""}: ${cause.message}`;
      return new Halt("operational", message, { cause, hint: cause.hint });
    }
  }
}

/** A git or an agent CLI that is too old, or no identity to commit under. */
export async function machineFault(project: Project, overrides: Overrides): Promise<Halt | undefined> {
  const { config, repository: { root } } = project;
  const { assertVersions } = await import("../../tools/install/program_versions.ts");
  const providers = ROLES.filter((role) => !roleFault(project, role, overrides))
    .flatMap((role) =>
      playersOf(config, role, overrides).map(({ provider }) => providerOf(project, provider))
    );
  try {
    await Promise.all([assertVersions(providers), assertIdentity(root)]);
  } catch (cause) {
    if (!(cause instanceof HarnessError)) throw cause;
    return new Halt("operational", cause.message, { cause, hint: cause.hint });
  }
}
