// A question for a person, with the actions that answer it. Every front renders this, and none reads its words.
import { z } from "zod";

/** Each kind, with the word that `_answers.json` has for it. Those that need something are a yes or a no. */
const TERMINALS = {
  plan: "needs_approval",
  architecture: "needs_approval",
  amendment: "needs_approval",
  confirmation: "needs_confirmation",
  dependencies: "escalated",
  budget: "escalated",
  document: "escalated",
  failure: "escalated",
  commit_hook: "escalated",
  interview: "incomplete",
  red_base: "incomplete",
  script: "incomplete",
  surroundings: "incomplete",
} as const;

export type AskKind = keyof typeof TERMINALS;

const actionSchema = z.object({
  verb: z.enum(["approve", "reject", "answer", "requeue", "abandon", "interview"]),
  /** What the action comes to, or what the person does before it. */
  meaning: z.string().optional(),
  after: z.string().optional(),
  /** What its words are, if it takes some. */
  words: z.string().optional(),
  red_base: z.boolean().optional(),
  budget: z.number().optional(),
  /** Set if a limit in dollars has to be raised too. */
  max_cost: z.boolean().optional(),
});

export type Action = z.infer<typeof actionSchema>;

export const APPROVE: Action = { verb: "approve" };
export const REJECT: Action = { verb: "reject", words: "what to change" };
export const ANSWER: Action = { verb: "answer", words: "your answer" };
export const REQUEUE: Action = { verb: "requeue" };

/** A stored ask may have no kind. Its first reason then tells it. */
const KIND_OF_REASON: Record<string, AskKind> = {
  architecture_sign_off: "architecture",
  needs_approval: "plan",
  approval_lapsed: "plan",
  needs_confirmation: "confirmation",
  major_dependency: "dependencies",
  burndown: "budget",
  commit_hook: "commit_hook",
  interview: "interview",
  red_base: "red_base",
  script: "script",
};

const KIND_OF_TERMINAL = {
  needs_approval: "amendment",
  needs_confirmation: "confirmation",
  escalated: "failure",
  incomplete: "surroundings",
} as const;

export const askSchema = z.object({
  kind: z.enum(Object.keys(TERMINALS) as AskKind[]).optional().catch(undefined),
  terminal: z.enum(["needs_approval", "needs_confirmation", "escalated", "incomplete"]),
  reasons: z.array(z.string()),
  question: z.string(),
  evidence: z.array(z.string()),
  actions: z.array(actionSchema).optional().catch(undefined),
  /** The actions, as a person would type them. */
  next: z.string(),
}).transform(({ kind: given, actions, ...ask }) => {
  const kind = given ?? KIND_OF_REASON[ask.reasons[0]?.split(":")[0] ?? ""] ?? KIND_OF_TERMINAL[ask.terminal];
  const isYesOrNo = ask.terminal.startsWith("needs_") || kind === "dependencies";
  return { kind, ...ask, actions: actions ?? (isYesOrNo ? [APPROVE, REJECT] : [ANSWER, REQUEUE]) };
});

export type Ask = z.infer<typeof askSchema>;

export type Asked = Pick<Ask, "question" | "evidence" | "actions">;

export function ask({ id }: { id: string }, kind: AskKind, reasons: string[], asked: Asked): Ask {
  const next = asked.actions.map((action) => describeAction(id, action)).join("; or ");
  return { kind, terminal: TERMINALS[kind], reasons, ...asked, next };
}

export function offers({ actions }: Ask, verb: Action["verb"]): boolean {
  return actions.some((action) => action.verb === verb);
}

export function commandFor(id: string, { verb, words, red_base, budget, max_cost }: Action): string {
  return [
    `agent-harness ${verb}${verb === "interview" ? " --resume" : ""} ${id}`,
    words && `"<${words}>"`,
    red_base && "--red-base",
    budget && `--budget ${budget}`,
    max_cost && "--max-cost <USD>",
  ].filter(Boolean).join(" ");
}

export function describeAction(id: string, action: Action): string {
  const { after, meaning } = action;
  return `${after ? `${after}, then ` : meaning ? `${meaning}: ` : ""}${commandFor(id, action)}`;
}
