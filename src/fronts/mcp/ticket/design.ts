// Hands in a ticket's design, which stands for the replies of all four drafting roles.
import { z } from "zod";
import { parseDiscovery } from "../../../core/documents/discovery.ts";
import { fenced } from "../../../core/documents/markdown.ts";
import { HarnessError } from "../../../core/error.ts";
import { isTicket } from "../../../core/facts.ts";
import { refusalsOf } from "../../../core/progress.ts";
import type { Role } from "../../../core/roles.ts";
import { normalizeText } from "../../../core/text.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import { usableText } from "../../../engine/harness/pure.ts";
import { type Reply, withRemark } from "../directions.ts";
import { handIn } from "../drive.ts";
import { relayer } from "../person.ts";
import { type Context, fromTop } from "../tool.ts";
import { discoveryFor, planFor } from "./documents.ts";
import { whole } from "./order.ts";
import { isDesigning, present, proceed } from "./view.ts";

export const designSchema = z.object({
  plan: z.string().trim().min(1),
  architecture: z.string().optional().describe("With its acceptance criteria; needed unless `plan` holds it"),
  footprint: z.array(z.string()).default([]).describe(
    "What the plan may change; needed unless `plan` lists it under ## Footprint",
  ),
  arch_feedback: z.string().optional().describe("What the user decided in discussing the architecture"),
});

export async function handInDesign(
  context: Context,
  feature: FeatureHandle,
  { plan, architecture, footprint, arch_feedback }: z.infer<typeof designSchema>,
): Promise<Reply> {
  const facts = feature.facts();
  const earlier = facts.chain.discovery?.criteria ?? [];
  const design = isDesigning(await context.harness.awaitedRole()) ? architecture ?? plan : undefined;
  const isRewritten = architecture && normalizeText(architecture).trim() !== facts.chain.architecture?.text;
  const { description } = facts.progress.opened;
  const discovery = design === undefined
    ? undefined
    : whole(discoveryFor(description, design, earlier, facts.config), "`architecture`");
  // Requirements that an interviewer or a person wrote are theirs.
  const requirements = isTicket(facts) || !facts.chain.discovery ? discovery : undefined;
  const criteria = requirements ? parseDiscovery(requirements).criteria : earlier;
  const paths = fromTop(context.harness, footprint);
  const task = whole(planFor(plan, paths, criteria, facts.config), "`plan` or `footprint`");
  const remark = arch_feedback?.trim() && usableText(arch_feedback, "Shorten arch_feedback");

  if (design !== undefined) await handInArchitecture(context, feature, design, requirements);
  const { chain, progress } = feature.facts();
  const isNew = !progress.discussion.some((turn) => turn.type === "discussed" && turn.text === remark);
  if (remark && isNew && chain.architecture) await feature.discussArchitecture(remark, relayer(context));
  if (await context.harness.awaitedRole() !== "planner") {
    const reply = await proceed(context, feature);
    return withRemark("The plan was not stored yet. Send it again when it is asked for.", reply);
  }
  const reply = await present(feature, await handIn(context, feature, task));
  return design === undefined && isRewritten
    ? withRemark("The architecture was stored earlier, and stands as it was then.", reply)
    : reply;
}

async function handInArchitecture(
  context: Context,
  feature: FeatureHandle,
  architecture: string,
  requirements: string | undefined,
): Promise<void> {
  const draft = async (role: Role, text: string): Promise<void> => {
    if (await context.harness.awaitedRole() !== role) return;
    await handIn(context, feature, text);
    const refusal = await context.harness.awaitedRole() === role &&
      refusalsOf(feature.facts().progress, role).at(-1);
    if (refusal) {
      throw new HarnessError("refusal", refusal.problems.join("\n"), { hint: "Call harness_code again" });
    }
  };
  // A revised architecture may bring other criteria.
  if (requirements && feature.facts().chain.discovery) await feature.storeDraft("interviewer", requirements);
  if (requirements) await draft("interviewer", requirements);
  await draft("researcher", await contextPackOf(feature));
  await draft("architect", architecture);
}

/** The host has read the code itself. An agent of another front gets what the graph knows. */
async function contextPackOf(feature: FeatureHandle): Promise<string> {
  const matches = await feature.graphMatches();
  const found = matches && ` These definitions match the request:\n\n${fenced(matches)}`;
  return `# Context\n\nNo researcher was called.${found}\n`;
}
