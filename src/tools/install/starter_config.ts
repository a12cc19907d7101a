// The config that `init` starts a project with. From then on it is the user's policy, and never overwritten.
import { join } from "node:path";
import { CONFIG_FILE } from "../project/config.ts";
import { configJsonSchema } from "../project/config_schema.ts";
import { formatJson } from "../../core/documents/json_file.ts";
import { commandsOf } from "../project/detect/detect.ts";
import { exists } from "../../exec/system/files.ts";
import { detectAt, withSource } from "./detected.ts";
import type { Draft } from "./draft.ts";
import { checksum, SCHEMA_FILE } from "./generated.ts";
import type { Manifest } from "./manifest.ts";

export async function addConfig(draft: Draft, manifest: Manifest): Promise<void> {
  if (!exists(join(draft.root, CONFIG_FILE))) await addStarter(draft, manifest);
  if (draft.read(CONFIG_FILE)?.includes(SCHEMA_FILE)) addSchema(draft, manifest);
}

/** For editors. The program never reads it, so it is simply kept current. */
function addSchema(draft: Draft, manifest: Manifest): void {
  const text = formatJson(configJsonSchema());
  if (checksum(draft.read(SCHEMA_FILE) ?? "") !== checksum(text)) {
    draft.write(SCHEMA_FILE, text, { note: "for your editor" });
  }
  manifest.files[SCHEMA_FILE] = checksum(text);
}

async function addStarter(draft: Draft, manifest: Manifest): Promise<void> {
  const detected = await detectAt(draft.root);
  const { checks, setup } = commandsOf(detected);
  const commands = Object.values(checks);
  // Without the key, the checks are detected afresh once the project has some.
  const text = formatJson({
    $schema: `./${SCHEMA_FILE}`,
    v: 1,
    ...commands.length > 0 && { checks },
    ...setup && { workspace: { setup } },
  });
  const lines = [
    ...Object.values(detected.checks).map((check) => `checks: ${withSource(check)}`),
    ...detected.setup.map((step) => `set-up: ${withSource(step)}`),
  ];
  draft.write(CONFIG_FILE, text, { note: lines.join("\n") || "checks: none" });
  manifest.files[CONFIG_FILE] = checksum(text);
  if (commands.length === 0) {
    draft.notices.push(
      `Found no check, and a feature cannot complete without one. Add "checks" to ${CONFIG_FILE}`,
    );
  }
}
