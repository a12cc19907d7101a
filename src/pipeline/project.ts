import { loadConfig } from "../artifacts/config.ts";
import type { Config } from "../core/config.ts";
import { findRepository, type Repository } from "../git/repository.ts";

/** A checkout and its policy: what every action starts from. */
export interface Project {
  repository: Repository;
  config: Config;
}

export async function openProject(from: string = Deno.cwd()): Promise<Project> {
  const repository = await findRepository(from);
  return { repository, config: loadConfig(repository.root) };
}

/** The name under which a person's decisions are logged. */
export function currentUser(): string {
  return Deno.env.get("USER") || Deno.env.get("USERNAME") || "human";
}
