// Which provider and model play a role, and who stands in while that provider is limited.
import { type Config, roleSettings } from "../core/config.ts";
import type { Role } from "../core/roles.ts";

export interface CastFlags {
  developer?: string;
  reviewer?: string;
  developerModel?: string;
  reviewerModel?: string;
}

export interface Player {
  provider: string;
  /** Undefined leaves it to the CLI. */
  model: string | undefined;
}

export interface Occasion {
  /** The model that the task names for this role. */
  taskModel?: string;
  isRetry?: boolean;
}

/** Whether the role gets a shell, and may change the files of its workspace. A reviewer's are thrown away. */
export function mayWrite(role: Role, isConfined = false): boolean {
  return role === "developer" || role === "tester" ||
    isConfined && (role === "reviewer" || role === "security");
}

/** The role's own player, then its fallback if it has one. */
export function playersOf(
  config: Config,
  role: Role,
  flags: CastFlags = {},
  occasion: Occasion = {},
): Player[] {
  const flagged = role === "developer" || role === "reviewer"
    ? { provider: flags[role], model: flags[`${role}Model`] }
    : {};
  const configured = roleSettings(config, role).provider;
  const isUncast = role === "tester" && !config.roles.tester?.provider && !config.roles.default?.provider;
  const provider = flagged.provider ?? (isUncast ? flags.developer : undefined) ?? configured;
  const { default: shared, [role]: own } = config.roles;
  // One vendor's model name means nothing to another's CLI.
  const sections = [provider === configured && own, provider === (shared?.provider ?? "claude") && shared];
  const setting = (key: "model" | "retry_model"): string | undefined =>
    sections.map((section) => section ? section[key] : undefined).find(Boolean);
  const stronger = occasion.isRetry ? setting("retry_model") : undefined;
  const model = flagged.model ?? stronger ?? occasion.taskModel ?? setting("model");

  const fallback = own?.fallback ?? shared?.fallback;
  const differs = fallback && (fallback.provider !== provider || (fallback.model ?? model) !== model);
  return [{ provider, model }, ...differs ? [{ provider: fallback.provider, model: fallback.model }] : []];
}
