// Each role's one prompt. It is both a subagent's definition and the instructions of a headless call.
import architect from "../../templates/agents/architect.md" with { type: "text" };
import researcher from "../../templates/agents/context-researcher.md" with { type: "text" };
import developer from "../../templates/agents/developer.partial.md" with { type: "text" };
import interviewer from "../../templates/agents/interviewer.md" with { type: "text" };
import planner from "../../templates/agents/planner.md" with { type: "text" };
import reviewer from "../../templates/agents/reviewer.md" with { type: "text" };
import security from "../../templates/agents/security-reviewer.md" with { type: "text" };
import backend from "../../templates/agents/specialist-backend.md" with { type: "text" };
import database from "../../templates/agents/specialist-database.md" with { type: "text" };
import frontend from "../../templates/agents/specialist-frontend.md" with { type: "text" };
import tester from "../../templates/agents/tester.md" with { type: "text" };
import contracts from "../../templates/skills/contract-writing/SKILL.md" with { type: "text" };
import interview from "../../templates/skills/discovery-interview/SKILL.md" with { type: "text" };
import taxonomy from "../../templates/skills/review-taxonomy/SKILL.md" with { type: "text" };
import { normalizeText } from "../core/text.ts";

const specialist = (template: string): string => template.replace("{{developer}}", () => developer.trim());

/** Whole definitions, front matter included, by the agent's name. */
export const AGENTS = {
  "interviewer": interviewer,
  "context-researcher": researcher,
  "architect": architect,
  "planner": planner,
  "specialist-backend": specialist(backend),
  "specialist-database": specialist(database),
  "specialist-frontend": specialist(frontend),
  "tester": tester,
  "reviewer": reviewer,
  "security-reviewer": security,
};

export const SKILLS = {
  "discovery-interview": interview,
  "contract-writing": contracts,
  "review-taxonomy": taxonomy,
};

export type AgentName = keyof typeof AGENTS;

/** The agent's prompt with its skill written out, for a process that has nothing installed. */
export function instructionsFor(agent: AgentName): string {
  const definition = AGENTS[agent];
  const skills = Object.entries(SKILLS).filter(([name]) => definition.includes(`skills: ${name}`));
  return [definition, ...skills.map(([, skill]) => skill)].map(bodyOf).join("\n\n");
}

/** The template less its front matter. */
export function bodyOf(template: string): string {
  return normalizeText(template).replace(/^---\n.*?\n---\n/s, "").trim();
}
