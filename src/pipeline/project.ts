import { loadConfig } from "../artifacts/config.ts";
import type { Config } from "../core/config.ts";
import { authorName } from "../git/author.ts";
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

/** The name under which a person's decisions are logged. These are committed, so it is git's name for them. */
export function currentUser(project?: Project): string {
  return authorName(project?.repository.root ?? Deno.cwd());
}
