// The shape that a CLI with structured output holds a role's reply to, and the way back to plain reply text.
import { z } from "zod";
import { DRAFTS } from "../core/chain.ts";
import type { Role } from "../core/roles.ts";
import { jsonIn } from "../core/documents/json_file.ts";

const documentSchema = z.object({
  document: z.string().describe("The whole reply that the instructions ask for, as Markdown"),
});

const verdictSchema = z.object({
  status: z.enum(["pass", "fail"]),
  failure_class: z.string().nullable(),
  repeat_finding: z.boolean().nullable(),
  findings: z.array(z.object({
    id: z.string(),
    severity: z.enum(["error", "warn"]),
    file: z.string().nullable(),
    detail: z.string(),
  })),
  rulings: z.array(z.union([
    z.object({ test: z.string(), fault: z.enum(["code", "test"]) }),
    z.object({ test: z.string(), criterion: z.string() }),
  ])).nullable().describe("Only if the prompt asks for rulings on tests"),
  subject: z.string().nullable().describe("Only if a commit subject is asked for"),
});

const isJudge = (role: Role): boolean => role === "reviewer" || role === "security";

/** A JSON schema, unless the role replies in free text. In a `strict` one, a key may be null but not missing. */
export function replySchema(role: Role, { strict }: { strict: boolean }): string | undefined {
  if (!isJudge(role) && !(role in DRAFTS)) return undefined;
  const verdict = strict
    ? verdictSchema
    : verdictSchema.partial({ failure_class: true, repeat_finding: true, rulings: true, subject: true });
  // Claude Code refuses the `$schema` key.
  return JSON.stringify({ ...z.toJSONSchema(isJudge(role) ? verdict : documentSchema), $schema: undefined });
}

/** The reply as a CLI without structured output would give it. One that ignored the schema is left as it is. */
export function plainReply(role: Role, reply: string): string {
  if (role in DRAFTS) return documentSchema.safeParse(jsonIn(reply)).data?.document ?? reply;
  const verdict = isJudge(role) && z.looseObject({}).safeParse(jsonIn(reply)).data;
  if (!verdict) return reply;
  return JSON.stringify({
    ...verdict,
    rulings: verdict.rulings ?? undefined,
    subject: verdict.subject ?? undefined,
  });
}
