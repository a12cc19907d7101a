// Every stage, and the tracks that are lists of them.
import type { Progress } from "../progress.ts";
import { approval } from "./approval.ts";
import { architecture } from "./architecture.ts";
import { baseline } from "./baseline.ts";
import { commit } from "./commit.ts";
import { confirmation } from "./confirmation.ts";
import { discovery } from "./discovery.ts";
import { integration } from "./integration.ts";
import { plan } from "./plan.ts";
import { research } from "./research.ts";
import { security } from "./security.ts";
import { tasks } from "./tasks.ts";
import { version } from "./version.ts";

/** In the order that every track keeps. */
export const STAGES = {
  discovery,
  research,
  architecture,
  plan,
  approval,
  baseline,
  tasks,
  version,
  integration,
  security,
  confirmation,
  commit,
};

export type StageName = keyof typeof STAGES;

export const TRACKS = {
  standard: [
    "discovery",
    "research",
    "plan",
    "approval",
    "baseline",
    "tasks",
    "version",
    "integration",
    "commit",
  ],
  quick: ["approval", "baseline", "tasks", "integration", "commit"],
  strict: [
    "discovery",
    "research",
    "architecture",
    "plan",
    "approval",
    "baseline",
    "tasks",
    "version",
    "integration",
    "security",
    "confirmation",
    "commit",
  ],
} as const satisfies Record<string, StageName[]>;

export type Track = keyof typeof TRACKS;

/** A quick task that the agent in the user's checkout does itself. Its base may be dirty, so it is not tried. */
const SOLO: StageName[] = ["approval", "tasks", "integration", "commit"];

export function stagesOf({ solo, opened }: Progress): readonly StageName[] {
  return solo ? SOLO : TRACKS[opened.track];
}
