// Reads a project's folder of validators, or of lifecycle scripts.
import { join, resolve } from "node:path";
import type { Scripts } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { eventOf, isBlocking, NOTICES, TASK_PHASES } from "../../core/lifecycle.ts";
import { FILE_LIMITS } from "../../core/limits.ts";
import { TRACKS } from "../../core/stages/tracks.ts";
import { normalizeText } from "../../core/text.ts";
import { exists, listFolder, readLimited, unlessMissing } from "../../exec/system/files.ts";

const SCRIPT_FOLDERS = { validators: ".harness/validators", hooks: ".harness/hooks" };

const SET_ASIDE = /^[.#]|(?:~|\.(?:bak|disabled|md|orig|sample|tmp))$/i;

/** Every file of the folder, helpers included. Undefined if there is none. */
export function readScripts(
  root: string,
  kind: keyof typeof SCRIPT_FOLDERS,
  named?: string,
): Scripts | undefined {
  const folder = named || SCRIPT_FOLDERS[kind];
  const dir = resolve(root, folder);
  if (named && !exists(dir)) {
    throw new HarnessError("operational", `The folder of ${kind}, ${named}, does not exist`, {
      hint: `Correct scripts.${kind} in harness.config.json, or ${kind.toUpperCase()}_DIR`,
    });
  }
  const files = listFolder(dir).flatMap(({ name }) => {
    const info = SET_ASIDE.test(name) ? undefined : unlessMissing(() => Deno.statSync(join(dir, name)));
    if (!info?.isFile) return [];
    const path = join(folder, name);
    const text = readLimited(join(dir, name), FILE_LIMITS.script, path) ?? "";
    if (text.includes("\0")) {
      throw new HarnessError("operational", `${path} is not a UTF-8 script`, {
        hint: "Keep it elsewhere, and call it from a script",
      });
    }
    if (kind === "hooks") assertKnownEvent(path, name);
    return [[name, normalizeText(text)]];
  });
  return files.length > 0 ? Object.fromEntries(files) : undefined;
}

/** A misspelt guard would otherwise protect nothing, silently. Any other name is a helper's. */
function assertKnownEvent(path: string, name: string): void {
  const event = eventOf(name);
  const phases = [...TRACKS.strict, ...TASK_PHASES];
  const events = [...phases.flatMap((phase) => [`pre_${phase}`, `post_${phase}`]), ...NOTICES];
  const isMeantForOne = isBlocking(name) || ["pre", "post", ...NOTICES].includes(event.split("_")[0] ?? "");
  if (events.includes(event) || !isMeantForOne) return;
  throw new HarnessError("operational", `${path} is named for no event`, {
    hint: `Name it ${NOTICES.join(", ")}, or pre_ or post_ and one of: ${phases.join(", ")}. ` +
      "Anything may follow a dash",
  });
}
