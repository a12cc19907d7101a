// Advice on whether and how to do a task. It is kept beside the journals, and gates nothing.
import { z } from "zod";
import { adviceSchema, type Assessment, assessmentSchema } from "../../../core/assessment.ts";
import { HarnessError } from "../../../core/error.ts";
import { list, usableText } from "../../../engine/harness/pure.ts";
import { type Tool, tool } from "../tool.ts";

const output = z.object({ assessment: assessmentSchema.nullable(), text: z.string() });

const harnessAssess = tool({
  name: "harness_assess",
  description: "Open an assessment: look into a task and advise on it before any work. It is advice, and " +
    "restricts and authorises nothing. With no task, shows the latest one.",
  effect: "replaces",
  input: { task: z.string().optional(), clear: z.boolean().optional().describe("Discards the latest one") },
  output,
  async run({ task, clear }, { harness }) {
    if (clear) await harness.saveAssessment();
    if (task !== undefined) {
      await harness.saveAssessment({ v: 1, task: usableText(task, "Say what to assess"), advice: null });
    }
    return shown(await harness.readAssessment());
  },
});

const harnessAssessmentSubmit = tool({
  name: "harness_assessment_submit",
  description: "Record the evidence and the recommendation of the open assessment.",
  effect: "replaces",
  input: adviceSchema.shape,
  output,
  async run(advice, { harness }) {
    const open = await harness.readAssessment();
    if (!open) {
      throw new HarnessError("refusal", "No assessment is open", { hint: "harness_assess with a task" });
    }
    usableText(advice.recommendation, "Say what you recommend");
    await harness.saveAssessment({ ...open, advice });
    return shown({ ...open, advice });
  },
});

export const ASSESSMENT_TOOLS: Tool[] = [harnessAssess, harnessAssessmentSubmit];

function shown(assessment: Assessment | undefined): z.infer<typeof output> {
  if (!assessment) return { assessment: null, text: "There is no assessment." };
  const { task, advice } = assessment;
  const parts = advice
    ? [
      `Evidence\n${list(advice.evidence) || "None given"}`,
      `There already\n${list(advice.existing_primitives) || "Nothing"}`,
      `Recommendation\n${advice.recommendation}`,
    ]
    : [
      "Read the code that this touches, and look for what already does all or part of it. Weigh doing nothing, " +
      "using what is there and building anew. Then call harness_assessment_submit.",
    ];
  return { assessment, text: [`Assessment of: ${task}`, ...parts].join("\n\n") };
}
