// The config that `init` starts a project with. From then on it is the user's policy, and never overwritten.
import { join } from "node:path";
import { CONFIG_FILE } from "../artifacts/config.ts";
import { configJsonSchema } from "../artifacts/config_schema.ts";
import { formatJson } from "../artifacts/json_file.ts";
import { DETECTED_FROM, type DetectedProject, detectProject } from "../checks/detect.ts";
import { exists, listFolder, readText } from "../system/files.ts";
import type { Draft } from "./draft.ts";
import { checksum, SCHEMA_FILE } from "./generated.ts";
import type { Manifest } from "./manifest.ts";

export function detectAt(root: string): DetectedProject {
  return detectProject(
    new Map(
      listFolder(root).map(({ name, isDirectory }) => {
        if (isDirectory) return [`${name}/`, ""];
        return [name, DETECTED_FROM.includes(name) ? readText(join(root, name)) ?? "" : ""];
      }),
    ),
  );
}

export function addConfig(draft: Draft, manifest: Manifest): void {
  if (!exists(join(draft.root, CONFIG_FILE))) addStarter(draft, manifest);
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

function addStarter(draft: Draft, manifest: Manifest): void {
  const { checks, setup } = detectAt(draft.root);
  const commands = Object.values(checks);
  // Without the key, the checks are detected afresh once the project has some.
  const text = formatJson({
    $schema: `./${SCHEMA_FILE}`,
    v: 1,
    ...commands.length > 0 && { checks },
    ...setup && { workspace: { setup } },
  });
  draft.write(CONFIG_FILE, text, { note: `checks: ${commands.join(", ") || "none"}` });
  manifest.files[CONFIG_FILE] = checksum(text);
  if (commands.length === 0) {
    draft.notices.push(
      `Found no check, and a feature cannot complete without one. Add "checks" to ${CONFIG_FILE}`,
    );
  }
}
