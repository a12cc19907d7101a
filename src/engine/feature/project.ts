import { join } from "node:path";
import type { Provider } from "../../agents/provider.ts";
import { CONFIG_FILE, loadConfig, withPolicyFiles } from "../../tools/project/config.ts";
import { type Config, storeVariable } from "../../core/config.ts";
import { createRunner, type Runner } from "../../exec/runner.ts";
import { authorName } from "../../exec/git/author.ts";
import { findRepository, type Repository } from "../../exec/git/repository.ts";
import { sizeOf } from "../../exec/system/files.ts";
import { FileStore } from "../../store/file_store.ts";
import type { Store } from "../../store/store.ts";
import type { Team } from "../team/team.ts";

/** A checkout and its policy: what every action starts from. */
export interface Project {
  repository: Repository;
  config: Config;
  store: Store;
  /** Set if other machines share the store. */
  team?: Team;
  /** In place of this machine's processes, and of the providers of these names. */
  runner?: Runner;
  providers?: Record<string, Provider>;
  /** Whose decisions these are, if not git's user. */
  user?: string;
  /** Follows each `landed` entry with a commit, whichever operation writes it. */
  onLanded?(id: string): Promise<void>;
}

export async function openProject(from: string = Deno.cwd()): Promise<Project> {
  const repository = await findRepository(from);
  const config = loadConfig(repository.root);
  const variable = storeVariable(config);
  if (!variable) return { repository, config, store: new FileStore(repository.stateDir) };
  const team = (await import("../team/team.ts")).joinTeam(repository, config, variable);
  return { repository, config, store: team.store, team };
}

/** For all who hold `project`. A file that is half typed throws. That, or one that is gone or empty, leaves the last in force. */
export function refreshConfig(project: Project): void {
  const { root } = project.repository;
  const config = sizeOf(join(root, CONFIG_FILE)) > 0
    ? loadConfig(root)
    : withPolicyFiles(root, project.config);
  // The store stays the one that was opened, and its URL stays hidden from agents.
  project.config = { ...config, store: project.config.store };
}

/** The name under which a person's decisions are logged. These are committed, so it is git's name for them. */
export function currentUser(project: Project): string {
  return project.user ?? authorName(project.repository.root);
}

export function runnerOf(project: Project): Runner {
  return project.runner ?? createRunner(project);
}
