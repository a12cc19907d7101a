// How this program knows its version and starts itself: as a compiled binary, a bundle or from source.
import manifest from "../../../deno.json" with { type: "json" };
import { shellWord } from "../../core/text.ts";

export const VERSION: string = manifest.version;

/** Keep Deno from looking for a project in the user's folder, or for anything on the network. */
export const ISOLATION_FLAGS: readonly string[] = ["--no-config", "--no-lock", "--no-npm", "--no-remote"];

/** Without these Deno asks the network for updates, and puts a stand-in for `node` on PATH. */
const RUNTIME_SWITCHES = ["DENO_NO_UPDATE_CHECK", "DENO_DISABLE_NODE_SHIM"];
const SAVED = "HARNESS_SAVED_";

/** The command line that runs this very program. */
export function selfCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const folder = import.meta.dirname ?? "";
  if (import.meta.url.endsWith(".ts")) return [Deno.execPath(), "run", "-A", `${folder}/../../main.ts`];
  return [folder.replace(/bundle$/, "agent-harness")];
}

/** The script that starts a bundle. It finds `bundle/` and `runtime/` in `home`, or else beside itself. */
export function launcherScript(home?: string): string {
  const folder = home === undefined ? '"${0%/*}"' : shellWord(home);
  // Every hook pays for this script, so only a link or a bare name costs a fork.
  const findSelf = 'case $0 in */*) [ -L "$0" ] ;; esac && exec "$(command -p readlink -f -- "$0")" "$@"';
  // Without the last flag, Deno reads every chunk before it runs the first.
  // Without --quiet, it clears the terminal's line for a progress bar whenever it loads one.
  const flags = ["-A", "--quiet", ...ISOLATION_FLAGS, "--unstable-lazy-dynamic-imports"].join(" ");
  return [
    "#!/bin/sh",
    ...(home === undefined ? [findSelf] : []),
    ...RUNTIME_SWITCHES.map((name) => `export ${SAVED}${name}="\${${name}-}" ${name}=1`),
    `exec ${folder}/runtime/deno run ${flags} ${folder}/bundle/main.mjs "$@"\n`,
  ].join("\n");
}

/** Takes back what the launcher set, so that agents and checks get the user's own environment. */
export function restoreEnvironment(): void {
  for (const name of RUNTIME_SWITCHES) {
    const saved = Deno.env.get(SAVED + name);
    if (saved === undefined) continue;
    Deno.env.delete(SAVED + name);
    if (saved === "") Deno.env.delete(name);
    else Deno.env.set(name, saved);
  }
}

/** Variables that this process has taken out of its environment. Only another copy of itself is given them. */
export const withheld: Record<string, string> = {};

/** Keeps a variable from every child, such as git and the hooks that it runs. Returns its value. */
export function withhold(name: string): string | undefined {
  const value = Deno.env.get(name);
  if (value !== undefined) withheld[name] = value;
  Deno.env.delete(name);
  return withheld[name];
}
