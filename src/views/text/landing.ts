// What became of a landing, in words.
import type { CheckResult } from "../../core/events.ts";

export interface Landing {
  feature: string;
  onto: string;
  how: "already" | "fast-forward" | "merge" | "squash" | "rebase" | "left";
  commit: string | null;
  version: string | null;
  checks: CheckResult[];
  /** Why it was left, and what to do about that. */
  reason?: string;
  hint?: string;
}

export function describeLanding(
  { feature, onto, commit, how, version, checks, reason, hint }: Landing,
): string {
  if (how === "left") return `${reason}${hint ? `\nhint: ${hint}` : ""}`;
  if (how === "already") return `${feature} is on ${onto} already`;
  const passed = checks.map(({ name }) => name).join(", ");
  return `Landed ${feature} on ${onto} at ${commit?.slice(0, 7)} (${how}${
    version ? `, version ${version}` : ""
  }). Passed: ${passed}`;
}

export function describeUndoing(id: string, { onto, commit }: { onto: string; commit: string }): string {
  return `Took ${id} back from ${onto}, in ${commit.slice(0, 7)}`;
}

export function describeRelease(
  { onto, version, skipped }: { onto: string; version: string | null; skipped?: string },
): string {
  return version ? `Released ${version} on ${onto}` : `No new version, since ${skipped}`;
}
