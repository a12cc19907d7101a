// Pi: one extension, which registers the server and calls the hooks itself.
import extension from "../../../../templates/pi_extension.js" with { type: "text" };
import { VERSION } from "../../../exec/system/self.ts";
import { addGenerated, stampedScript } from "../generated.ts";
import type { Kit } from "./kit.ts";

export const PI_EXTENSION = ".pi/extensions/agent-harness.js";

export const pi: Kit = {
  files: () => new Map([[PI_EXTENSION, stampedScript(extension.replace("{{version}}", VERSION))]]),
  hookFiles: [],
  blocks: [],

  install(draft, manifest, { force }, { root }): string {
    addGenerated(draft, manifest, { files: pi.files(root) }, force);
    return `Commit these files, start pi in ${root}, trust the project and type /harness create <task>`;
  },
};
