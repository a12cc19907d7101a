// The players that may take one step, in order, and the usage limits that keep them from it.
import { type Player, playersOf } from "../../agents/casting.ts";
import { type Facts, tasksIn } from "../../core/facts.ts";
import { refusalsOf, taskProgress } from "../../core/progress.ts";
import type { AgentStep } from "../../core/stages/stage.ts";
import type { Feature } from "../feature/feature.ts";
import type { UsageLimits } from "./usage_limits.ts";
import type { Overrides } from "./overrides.ts";

export class Fallbacks {
  readonly #players: Player[];
  readonly #limits: UsageLimits;

  constructor(
    private readonly feature: Feature,
    private readonly step: AgentStep,
    { limits, overrides }: { limits: UsageLimits; overrides: Overrides },
  ) {
    const facts = feature.facts();
    this.#players = playersOf(facts.config, step.role, overrides, {
      taskModel: taskModelOf(facts, step),
      isRetry: isRetry(facts, step),
    });
    this.#limits = limits;
  }

  async firstFree(): Promise<Player | undefined> {
    const { team } = this.feature.project;
    if (team) await this.#limits.learn(this.#limitNames, team.limits);
    return this.#players.find((player) => !this.#limits.isWaiting(this.#limitOf(player)));
  }

  answered(player: Player): void {
    this.#limits.lifted(this.#limitOf(player));
  }

  /** Notes the limit that `player` has met, and returns who can go on in its place. */
  async after(player: Player, limit: { reason: string; resetAt?: number }): Promise<Player | undefined> {
    this.#limits.hit(this.#limitOf(player), limit, this.feature.project.config);
    const { team } = this.feature.project;
    if (team) await this.#limits.share(this.#limitOf(player), team.limits);
    const next = this.#players.find((other) =>
      other !== player && !this.#limits.isWaiting(this.#limitOf(other))
    );
    if (!next) return undefined;
    const change = `${this.#limitOf(player)} is limited, so ${
      this.#limitOf(next)
    } plays the ${this.step.role}`;
    await this.feature.record({ type: "warned", message: `${change}: ${limit.reason}` });
    return next;
  }

  async wait(signal: AbortSignal): Promise<void> {
    // The limit may have been met by another feature, or by a role that could go on without this provider.
    if (this.feature.facts().progress.holdUp?.type !== "waiting") await this.announceWait();
    await this.#limits.wait(this.#limitNames, signal);
  }

  async announceWait(): Promise<void> {
    await this.feature.record({
      type: "waiting",
      ...this.#limits.outlook(this.#limitNames, this.feature.project.config),
    });
  }

  get #limitNames(): string[] {
    return this.#players.map((player) => this.#limitOf(player));
  }

  /** A fallback to another model of the same provider has a limit of its own. */
  #limitOf(player: Player): string {
    const [own] = this.#players;
    return player !== own && player.provider === own?.provider
      ? `${player.provider} (${player.model})`
      : player.provider;
  }
}

/** The whole change has a model only if all of its tasks name the same one. */
function taskModelOf(facts: Facts, { role, task }: AgentStep): string | undefined {
  if (task === undefined || (role !== "developer" && role !== "reviewer")) return undefined;
  const [model, ...others] = tasksIn(facts, task).map((it) =>
    role === "developer" ? it.model : it.reviewerModel
  );
  return others.every((other) => other === model) ? model : undefined;
}

function isRetry({ progress }: Facts, { role, task }: AgentStep): boolean {
  const hasFailed = task !== undefined && taskProgress(progress, task).failure !== undefined;
  return hasFailed || refusalsOf(progress, role, task).length > 0;
}
