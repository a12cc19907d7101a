import { initCommand, type KitName } from "../layout.ts";
import type { Site } from "../site.ts";

export interface Finding {
  /** Errors and warnings make `doctor` exit 1. */
  severity: "error" | "warning" | "info";
  code: string;
  message: string;
  hint?: string;
}

export type Check = (site: Site) => Iterable<Finding> | AsyncIterable<Finding> | Promise<Finding[]>;

export const runInit = (kit: KitName): string => `Run: ${initCommand(kit)}`;

function maker(severity: Finding["severity"]): (code: string, message: string, hint?: string) => Finding {
  return (code, message, hint) => ({ severity, code, message, hint });
}

export const error = maker("error");
export const warning = maker("warning");
export const info = maker("info");
