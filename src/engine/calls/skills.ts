// Picks the project skills that go into one prompt.
import { readSkills, type Skill, type SkillPhase, skillProblems } from "../../tools/project/skills.ts";
import type { Config } from "../../core/config.ts";
import type { Role } from "../../core/roles.ts";
import { countTokens } from "../../core/text.ts";
import type { Feature } from "../feature/feature.ts";
import type { Section } from "./brief.ts";

const PHASE_OF: Partial<Record<Role, SkillPhase>> = {
  architect: "architect",
  planner: "plan",
  developer: "code",
  tester: "code",
  reviewer: "review",
  security: "security_review",
};

/** Kept free for the section's title, and for what a front adds to a developer's prompt. */
const MARGIN = 300;

/**
 * Whole skills, by priority, as far as they fit beside `prompt`, which may hold those named in `given` already.
 * They are read from the user's checkout.
 */
export async function skillsFor(
  feature: Feature,
  role: Role,
  prompt: string,
  given: string[] = [],
): Promise<{ names: string[]; section: Section }> {
  const phase = PHASE_OF[role];
  const all = phase ? readSkills(feature.home) : [];
  const wanted = all.filter(({ name, phases, body }) =>
    body && phases.some((each) => each === phase) && !given.includes(name)
  );
  let room = roomFor(feature.project.config, role, prompt);
  const taken = wanted.filter((skill) => {
    const size = countTokens(textOf(skill)) + 1;
    if (size > room) return false;
    room -= size;
    return true;
  });
  await warnOnce(feature, [
    ...skillProblems(all),
    ...wanted.filter((skill) => !taken.includes(skill))
      .map(({ name }) => `Skill ${name} does not fit in the ${role}'s prompt; see budgets.skills`),
  ]);
  return {
    names: taken.map(({ name }) => name),
    section: ["Project Skills", taken.map(textOf).join("\n\n")],
  };
}

/** For an agent that does a quick task by itself, and so gets no prompt. Empty if there are none. */
export async function soloSkills(feature: Feature): Promise<string> {
  const { names: skills, section: [title, text] } = await skillsFor(feature, "developer", "");
  if (skills.length === 0) return "";
  const given = feature.entries().findLast((entry) => entry.type === "briefed")?.skills;
  if (String(given) !== String(skills)) await feature.record({ type: "briefed", skills });
  return `# ${title}\n\n${text}`;
}

/** A skill never pushes a developer's prompt past the limit at which it would be refused. */
function roomFor({ budgets }: Config, role: Role, prompt: string): number {
  const limit = (tokens: number): number => tokens > 0 ? tokens : Infinity;
  const left = limit(budgets.dispatch_prompt_max) - countTokens(prompt) - MARGIN;
  return Math.min(limit(budgets.skills), role === "developer" ? left : Infinity);
}

function textOf({ name, description, body }: Skill): string {
  return [`## ${name}`, description, body].filter(Boolean).join("\n\n");
}

async function warnOnce(feature: Feature, messages: string[]): Promise<void> {
  if (messages.length === 0) return;
  const given = new Set(feature.entries().map((entry) => entry.type === "warned" && entry.message));
  const fresh = messages.filter((message) => !given.has(message));
  await feature.record(...fresh.map((message) => ({ type: "warned", message } as const)));
}
