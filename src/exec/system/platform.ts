// What differs on Windows. Paths have forward slashes there too, as in git's output: C:/code/shop.
import { join } from "node:path";

export const IS_WINDOWS: boolean = Deno.build.os === "windows";

/** A path from the system, a client or a shell command, in the one spelling that paths are compared in. */
export function ownSpelling(path: string, isWindows: boolean = IS_WINDOWS): string {
  if (!isWindows) return path;
  // Git's shell writes a drive as /c, and Windows itself sometimes as \\?\C:
  return path.replaceAll("\\", "/").replace(
    /^(?:(?:\/\/\?\/)?([a-z]):|\/([a-z]))(?:\/|$)/i,
    (_, native?: string, shell?: string) => `${(native ?? shell)?.toUpperCase()}:/`,
  );
}

export function homeFolder(): string | undefined {
  const home = Deno.env.get("HOME") || (IS_WINDOWS && Deno.env.get("USERPROFILE"));
  return home ? ownSpelling(home) : undefined;
}

let shell: string | undefined = IS_WINDOWS ? undefined : "/bin/sh";

/** On Windows it is the one that comes with git, which is seldom on PATH. */
export function posixShell(): string {
  if (shell) return shell;
  const { stdout } = new Deno.Command("git", { args: ["--exec-path"] }).outputSync();
  return shell = join(new TextDecoder().decode(stdout).trim(), "../../../bin/sh.exe");
}
