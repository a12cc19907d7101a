// Git tells its hooks, its aliases and `rebase --exec` where the repository is through the environment.

const LOCATING_VARIABLES = [
  "GIT_COMMON_DIR",
  "GIT_DIR",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_PREFIX",
  "GIT_WORK_TREE",
];

/** These outrank the folder that git runs in: a reset meant for one of our clones would hit the user's checkout. */
export function forgetInheritedRepository(): void {
  for (const name of LOCATING_VARIABLES) Deno.env.delete(name);
}
