// How this program knows its version and starts another copy of itself.
import manifest from "../../deno.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** The command line that runs this very program, whether it is a compiled binary or a bundle. */
export function selfCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  return [Deno.execPath(), "run", "-A", "--no-config", "--no-lock", "--no-npm", Deno.mainModule];
}
