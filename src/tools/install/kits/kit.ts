import type { BlockPlace } from "../block.ts";
import type { Draft } from "../draft.ts";
import type { GeneratedFiles } from "../generated.ts";
import type { Manifest } from "../manifest.ts";
import type { HookFile } from "../settings.ts";
import type { Site } from "../site.ts";

export interface InstallOptions {
  /** Overwrite generated files that were edited. */
  force?: boolean;
  /** Leave the settings file to the user. */
  printSettings?: boolean;
  deny?: boolean;
  gitHook?: boolean;
}

/** All that one `init` installs: what one client needs in a project, or the plugin. */
export interface Kit {
  /** The files that are wholly the harness's own. */
  files(root: string): GeneratedFiles["files"];
  /** The files that hold its hook lines, and those that hold a block of its own. */
  hookFiles: HookFile[];
  blocks: BlockPlace[];
  /** Returns what the person has to do next. */
  install(draft: Draft, manifest: Manifest, options: InstallOptions, site: Site): string;
  /** Takes its entries out of the user's files. */
  unwire?(draft: Draft, manifest: Manifest): void;
}
