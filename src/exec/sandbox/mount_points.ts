// A sandbox can only open or hide a place that is there. Missing ones are made, and removed again if unused.
import { dirname, extname, join } from "node:path";
import { exists, readText } from "../system/files.ts";
import { cacheFolder } from "../places.ts";
import { accessTo, type Rule } from "./rules.ts";

/** What stands in for a missing file of settings, which a process could otherwise write for the user to obey. */
const BLANK_FILES: Partial<Record<string, string>> = {
  ".json": "{}\n",
  ".jsonc": "{}\n",
  ".toml": "",
  ".md": "",
  ".properties": "",
  ".gradle": "",
  ".kts": "",
};

/**
 * Removing a folder would take it from every sandbox that has it mounted. So all of this user's confined
 * processes share a lock on the folder that lists what was made, and the last one to end clears up.
 */
export function makeMountPoints(rules: Rule[]): Disposable {
  const needed = rules.filter(({ path, access, needed }) =>
    needed && (access !== "read" || accessTo(dirname(path), rules) === "write")
  );
  // The harness's own folders stay: another part of it may be about to write there.
  for (const { path, access } of needed) {
    if (access === "none") attempt(() => Deno.mkdirSync(path, { recursive: true, mode: 0o700 }));
  }
  const list = join(cacheFolder(), "mount-points");
  const lock = attempt(() => Deno.openSync(cacheFolder()));
  lock?.lockSync(false);

  function make(path: string, blank?: string): void {
    if (exists(path)) return;
    make(dirname(path));
    if (blank === undefined) Deno.mkdirSync(path, { recursive: true });
    else Deno.writeTextFileSync(path, blank, { createNew: true, mode: 0o600 });
    Deno.writeTextFileSync(list, `${path}\0`, { append: true });
  }
  for (const { path, access } of needed) {
    attempt(() => make(path, access === "read" ? BLANK_FILES[extname(path)] : undefined));
  }

  return {
    [Symbol.dispose]() {
      using held = lock;
      held?.unlockSync();
      if (!held?.tryLockSync(true)) return;
      const made = readText(list)?.split("\0").slice(0, -1) ?? [];
      for (const path of made.sort().reverse()) attempt(() => removeIfUnused(path));
      attempt(() => Deno.removeSync(list));
    },
  };
}

function removeIfUnused(path: string): void {
  if (Deno.lstatSync(path).isDirectory || readText(path) === BLANK_FILES[extname(path)]) {
    Deno.removeSync(path);
  }
}

/** A home folder may be read-only, and a folder that has been used is not empty. Neither stops a run. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
