// The folders that the harness keeps outside any repository.
import { join, resolve } from "node:path";
import type { Config } from "../core/config.ts";
import { realPath } from "./system/paths.ts";
import { homeFolder } from "./system/platform.ts";

export const USER_FOLDER = `agent-harness-${Deno.uid() ?? "workspaces"}`;

/** Holds every workspace. Many tools pass over whatever lies below a dot-folder, so the default has none. */
export function workspaceRoot(checkout: string, { workspace }: Config): string {
  const chosen = workspace.root && resolve(checkout, expandHome(workspace.root));
  // Not /tmp, which is often held in memory.
  const temporary = [Deno.env.get("TMPDIR"), Deno.env.get("TEMP")].find((path) =>
    path && !/[\\/]\./.test(path)
  );
  return realPath(join(chosen || temporary || "/var/tmp", USER_FOLDER));
}

/** Holds what can be made again, such as the output of a set-up. */
export function cacheFolder(): string {
  return join(Deno.env.get("XDG_CACHE_HOME") || expandHome("~/.cache"), "agent-harness");
}

/** Holds the user's signing key. */
export function keysFolder(): string {
  return join(Deno.env.get("XDG_CONFIG_HOME") || expandHome("~/.config"), "agent-harness");
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homeFolder() ?? join("/var/tmp", USER_FOLDER));
}
