// The gates on an orchestrator's dispatch of an agent. One that passes starts the call.
import type { AgentName } from "../../agents/prompts.ts";
import { roleSettings } from "../../core/config.ts";
import type { Facts } from "../../core/facts.ts";
import { dispatchGate } from "../../core/gates.ts";
import { hint } from "../../core/hint.ts";
import { nextSteps } from "../../core/next_step.ts";
import type { Refusal } from "../../core/refusal.ts";
import type { Role } from "../../core/roles.ts";
import { isAgentStep } from "../../core/stages/stage.ts";
import type { Assignment } from "../calls/assignment.ts";
import type { Active } from "./active.ts";
import { assignmentOf, isSameStep, prepareCall, startCall } from "./calls.ts";

export interface Dispatch {
  /** Undefined if the agent is none of the harness's. */
  role: Role | undefined;
  /** As the prompt's headers give them. */
  feature?: string;
  task?: string;
  session: string;
  /** The client's id of this tool call. */
  ticket: string;
  provider: string;
  /** The client's name for one of the harness's agents. */
  nameOf(agent: AgentName): string;
}

export type Admission = { refusal: Refusal } | {
  refusal?: undefined;
  assignment: Assignment;
  model?: string;
};

const NEXT = "agent-harness next, and dispatch exactly what it prints";

export async function admitDispatch(active: Active, dispatch: Dispatch): Promise<Admission> {
  const { binding } = active;
  const facts = active.feature.facts();
  const settings = dispatch.role && roleSettings(facts.config, dispatch.role);
  const model = settings?.provider === dispatch.provider ? settings.model : undefined;
  const repeated = binding.calls.find(({ ticket }) => ticket === dispatch.ticket);
  if (repeated) return { assignment: assignmentOf(active, repeated), model };

  const due = nextSteps(facts).steps.filter(isAgentStep);
  const [step, ...others] = binding.offered.filter((step) =>
    due.some((other) => isSameStep(step, other)) && step.role === dispatch.role &&
    (dispatch.task === undefined || step.task === undefined || step.task === dispatch.task)
  );
  const isOurs = (dispatch.feature ?? facts.id) === facts.id && dispatch.session === binding.session;
  if (!step || others.length > 0 || !isOurs) return { refusal: whyNot(active, facts, dispatch) };

  const assignment = await prepareCall(active, step);
  const refusal = step.kind === "implement" && dispatchGate(facts, step.task, assignment.prompt);
  if (refusal) return { refusal };
  const { provider, ticket } = dispatch;
  await startCall(active, assignment, {
    provider,
    model,
    ticket,
    agentType: dispatch.nameOf(assignment.agent),
  });
  return { assignment, model };
}

function whyNot({ binding }: Active, facts: Facts, { role, feature, task, session }: Dispatch): Refusal {
  const refuse = (evidence: string, rule = "dispatch"): Refusal => ({ rule, evidence, next: NEXT });
  if (feature && feature !== facts.id) {
    return refuse(`The active feature is ${facts.id}, not ${feature}`, "G0");
  }
  const isWork = role === "developer" || role === undefined && task !== undefined;
  const gated = isWork ? dispatchGate(facts, task ?? "", "") : undefined;
  if (gated && (task || gated.rule !== "G2")) {
    return { ...gated, next: hint`${NEXT} (to clear this gate: ${gated.next})` };
  }
  if (!role) return refuse("Only the harness's own agents work on a feature");
  if (session !== binding.session) return refuse("This session has not asked for the next step");
  if (binding.calls.some(({ step }) => step.role === role && step.task === task)) {
    return refuse(`A ${role} has been dispatched for this step already`);
  }
  if (!task && binding.offered.some((step) => step.role === role && step.task)) {
    return refuse("The prompt has no TASK-ID line, and several tasks are due");
  }
  return refuse(`No ${role} is due${task ? ` for task ${task}` : ""} at stage ${nextSteps(facts).stage}`);
}
