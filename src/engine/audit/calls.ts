// Each call's prompt and reply, kept in the feature's private folder as far as the audit level allows.
import { join } from "node:path";
import { z } from "zod";
import { formatJson, parseJson } from "../../core/documents/json_file.ts";
import { FORMAT_VERSION } from "../../core/events.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import type { AuditLevel } from "./level.ts";
import { redactDeep } from "../../tools/secrets/redact.ts";

const storedCallSchema = z.object({
  /** At `full` the texts are as they were, and whoever exports them has to redact them. */
  level: z.enum(["redacted", "full"]),
  prompt: z.string(),
  /** Absent unless the call has replied. */
  reply: z.string().optional(),
});

export type StoredCall = z.infer<typeof storedCallSchema>;

export async function storeCall(
  featureDir: string,
  callId: string,
  texts: Omit<StoredCall, "level">,
  level: AuditLevel,
  secrets?: readonly string[],
): Promise<void> {
  if (level === "off") return;
  const kept = level === "full" ? texts : await redactDeep(texts, secrets);
  writeAtomic(pathOf(featureDir, callId), formatJson({ v: FORMAT_VERSION, level, ...kept }));
}

/** Undefined for a call that was made at the level `off`. */
export function readCall(featureDir: string, callId: string): StoredCall | undefined {
  const path = pathOf(featureDir, callId);
  const text = readText(path);
  return text === undefined ? undefined : parseJson(text, storedCallSchema, path, "Delete the file");
}

function pathOf(featureDir: string, callId: string): string {
  return join(featureDir, "calls", `${encodeURIComponent(callId)}.json`);
}
