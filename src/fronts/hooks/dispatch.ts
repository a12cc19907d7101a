// Before a subagent starts: the dispatch gates, and the real brief in the place of the orchestrator's two lines.
import { type AgentName, AGENTS } from "../../agents/prompts.ts";
import type { Role } from "../../core/roles.ts";
import type { Binding } from "../../engine/feature/binding.ts";
import type { ToolCall } from "../../engine/feature/rulings.ts";
import { refused, uphold } from "../../engine/harness/hooks.ts";
import { openActive } from "../../engine/harness/hooks.ts";
import { admitDispatch } from "../../engine/harness/hooks.ts";
import { installedAgentName } from "../../tools/install/layout.ts";
import { type Answer, decide, rewriteInput } from "./answers.ts";
import { type Payload, textOf } from "./payload.ts";

/** The tool takes an alias, and no full model name. */
const MODEL_ALIAS = /^(?:haiku|opus|sonnet)$/;

export async function beforeDispatch(payload: Payload, binding: Binding, use: ToolCall): Promise<Answer> {
  const { input, session, toolUse: ticket = crypto.randomUUID() } = payload;
  const nameOf = (agent: AgentName): string => installedAgentName(binding.root, agent);
  const agent = (Object.keys(AGENTS) as AgentName[]).find((agent) => nameOf(agent) === input.subagent_type);
  const prompt = textOf(input.prompt) ?? "";
  const [feature, task] = [header(prompt, "FEATURE"), header(prompt, "TASK-ID")];
  if (!agent && task === undefined && feature !== binding.feature) return undefined;

  let admission;
  {
    using active = await openActive(binding.root);
    if (!active) return undefined;
    const role = agent && roleOf(agent);
    admission = await admitDispatch(active, {
      role,
      feature,
      task,
      session,
      ticket,
      provider: "claude",
      nameOf,
    });
  }
  if (admission.refusal) {
    const ruling = await uphold(binding, use, refused(admission.refusal));
    return ruling && decide(ruling);
  }
  // A subagent in a worktree of its own would leave its work there.
  const { isolation: _, ...kept } = input;
  const { assignment, model = "" } = admission;
  return rewriteInput({
    run_in_background: false,
    ...kept,
    ...MODEL_ALIAS.test(model) && { model },
    subagent_type: nameOf(assignment.agent),
    prompt: assignment.prompt,
  });
}

/** As a model may write it: bold, in a list or in a code span. */
function header(prompt: string, name: string): string | undefined {
  return new RegExp(`^[ \\t>#*_\`-]*${name}[*_\`]*:[ \\t*\`]*([^\\s*\`]+)`, "im").exec(prompt)?.[1];
}

function roleOf(agent: AgentName): Role {
  if (agent.startsWith("specialist-")) return "developer";
  if (agent === "security-reviewer") return "security";
  return agent === "context-researcher" ? "researcher" : agent as Role;
}
