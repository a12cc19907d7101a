// A ticket is a strict feature of one task, whose steps each have a tool of their own.
import addendum from "../../../../templates/ticket_architect.md" with { type: "text" };
import { instructionsFor } from "../../../agents/prompts.ts";
import { isTicket } from "../../../core/facts.ts";
import type { Role } from "../../../core/roles.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import type { Directions, Job } from "../../../engine/in_place/next.ts";
import { type HandIn, type Reply, replyFor } from "../directions.ts";
import { advance } from "../drive.ts";
import type { Context } from "../tool.ts";

const DESIGN: HandIn = {
  tool: "harness_code",
  how:
    "the document as `architecture`, your `plan`, its `footprint`, and what the user decided as `arch_feedback`",
};

export const TICKET_STEPS: Record<Role, HandIn> = {
  interviewer: DESIGN,
  researcher: DESIGN,
  architect: DESIGN,
  planner: { tool: "harness_code", how: "a `plan` of one task" },
  developer: { tool: "harness_test", how: "your summary as `code`, once the change is in the files" },
  tester: { tool: "harness_submit", how: "your reply as `reply`" },
  reviewer: { tool: "harness_review", how: "your reply as `review`" },
  security: { tool: "harness_security", how: "your reply as `security_report`" },
};

export function isDesigning(role: Role | undefined): boolean {
  return role !== undefined && TICKET_STEPS[role] === DESIGN;
}

/** The directions in the terms of the tools that the feature was begun with. */
export async function present(feature: FeatureHandle, directions: Directions): Promise<Reply> {
  if (directions.action !== "work" || !isTicket(feature.facts())) return replyFor(directions);
  const jobs = isDesigning(directions.jobs[0]?.role) ? [await designJob(feature)] : directions.jobs;
  return replyFor({ ...directions, jobs }, ({ role }) => TICKET_STEPS[role]);
}

export async function proceed(context: Context, feature: FeatureHandle): Promise<Reply> {
  return await present(feature, await advance(context, feature));
}

/** One prompt stands for the interview, the research, the architecture and the plan. */
async function designJob(feature: FeatureHandle): Promise<Job> {
  const { agent, prompt, title, planning } = await feature.designBrief();
  const { description, service } = feature.facts().progress.opened;
  return {
    role: "architect",
    task: null,
    agent,
    instructions: `${instructionsFor(agent)}\n\n${addendum.trim()}`,
    prompt: [
      prompt.trimEnd(),
      planning && `# ${title}, for the plan\n\n${planning}`,
      `# Request, for ${service}\n\n${description}`,
    ].filter(Boolean).join("\n\n"),
  };
}
