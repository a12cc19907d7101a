import { outline } from "../../core/documents/markdown.ts";

export type Level = "major" | "minor" | "patch";

const IMPACT = /VERSION-IMPACT[*_`]*[ \t]*:[*_` \t]*(major|minor|patch)(?![a-z])/i;

/** The plan's `VERSION-IMPACT`, or minor. One in prose counts before one in a code block or comment. */
export function versionImpact(planText: string): Level {
  const prose = outline(planText).prose.flatMap(({ lines }) => lines).join("\n");
  const level = (IMPACT.exec(prose) ?? IMPACT.exec(planText))?.[1]?.toLowerCase();
  return level === "major" || level === "patch" ? level : "minor";
}
