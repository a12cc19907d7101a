// In place an agent shares the user's checkout, so the lifecycle scripts are those that were there before it began.
import { join } from "node:path";
import type { Config, Scripts } from "../../core/config.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { inPlaceDir } from "./binding.ts";

export function pinHooks(featureDir: string, { hooks = {} }: Config): void {
  writeAtomic(pinPath(featureDir), JSON.stringify(hooks));
}

export function pinnedHooks(featureDir: string): Scripts | undefined {
  const text = readText(pinPath(featureDir));
  return text === undefined ? undefined : JSON.parse(text);
}

function pinPath(featureDir: string): string {
  return join(inPlaceDir(featureDir), "hooks.json");
}
