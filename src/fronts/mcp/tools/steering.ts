// A person's "not like that", and their overruling of a finding.
import { z } from "zod";
import { describeFinding } from "../../../core/verdict.ts";
import { namedFindings, usableText } from "../../../engine/harness/pure.ts";
import { describeRevision } from "../../shared/status_text.ts";
import { onlyIfWanted, outcomeSchema } from "../person.ts";
import { threadId, type Tool, tool } from "../tool.ts";

const goOn = (id: string): string => `Unless a loop runs it, go on with harness_next and thread_id "${id}"`;

const harnessRevise = tool({
  name: "harness_revise",
  description: "Pass on the user's word that a feature should change, at any stage. A committed one is " +
    "reopened, and a landed one gets a follow-up. Never decide this for them.",
  effect: "runs",
  input: { thread_id: threadId, text: z.string().describe("Their words") },
  output: outcomeSchema,
  async run({ thread_id, text }, context) {
    const feature = await context.harness.take(thread_id, { orLanded: true });
    const note = usableText(text, "Ask the user what should change, and call again with their words");
    return await onlyIfWanted(
      context,
      `Revise ${feature.id} as follows?\n${note}`,
      async (decider, words) => {
        const revision = await feature.revise(words || note, decider);
        return { done: true, text: `${describeRevision(feature.id, revision)}. ${goOn(revision.feature)}` };
      },
    );
  },
});

const harnessDismiss = tool({
  name: "harness_dismiss",
  description: "Pass on the user's decision to overrule a reviewer's findings, which goes on the record. " +
    "Never decide this for them.",
  effect: "runs",
  input: { thread_id: threadId, findings: z.array(z.string()).min(1).describe("Their names, such as F1") },
  output: outcomeSchema,
  async run({ thread_id, findings }, context) {
    const feature = await context.harness.take(thread_id);
    const shown = namedFindings(feature.facts(), findings).map(({ name, finding }) =>
      `${name}: ${describeFinding(finding)}`
    );
    const question = [`Dismiss from ${feature.id}?`, ...shown].join("\n");
    return await onlyIfWanted(context, question, async (decider, reason) => {
      await feature.dismiss(findings, { ...decider, reason });
      return { done: true, text: `Dismissed ${findings.join(", ")}. ${goOn(feature.id)}` };
    });
  },
});

export const STEERING_TOOLS: Tool[] = [harnessRevise, harnessDismiss];
