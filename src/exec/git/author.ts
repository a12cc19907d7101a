/** The name that git is given for commits in this folder. Never git's own guess, which is the account's. */
export function authorName(cwd: string): string {
  const configured = (): string => {
    const { stdout } = new Deno.Command("git", { args: ["-C", cwd, "config", "user.name"] }).outputSync();
    return new TextDecoder().decode(stdout).trim();
  };
  return Deno.env.get("GIT_AUTHOR_NAME") || configured() || "human";
}
