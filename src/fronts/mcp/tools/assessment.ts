// Advice on whether and how to do a task. It is kept beside the journals, and gates nothing.
import { join } from "node:path";
import { z } from "zod";
import { formatJson, parseJson } from "../../../core/documents/json_file.ts";
import { HarnessError } from "../../../core/error.ts";
import { list } from "../../../engine/calls/brief.ts";
import { usableText } from "../../../engine/decisions/decisions.ts";
import type { Project } from "../../../engine/feature/project.ts";
import { readText, remove, writeAtomic } from "../../../exec/system/files.ts";
import { type Tool, tool } from "../tool.ts";

const adviceSchema = z.object({
  evidence: z.array(z.string()).describe("What you found, each with its file or command"),
  existing_primitives: z.array(z.string()).default([]).describe("What is there already to build on"),
  recommendation: z.string(),
});

const assessmentSchema = z.object({ v: z.literal(1), task: z.string(), advice: adviceSchema.nullable() });

type Assessment = z.infer<typeof assessmentSchema>;

const output = z.object({ assessment: assessmentSchema.nullable(), text: z.string() });

const harnessAssess = tool({
  name: "harness_assess",
  description: "Open an assessment: look into a task and advise on it before any work. It is advice, and " +
    "restricts and authorises nothing. With no task, shows the latest one.",
  effect: "replaces",
  input: { task: z.string().optional(), clear: z.boolean().optional().describe("Discards the latest one") },
  output,
  run({ task, clear }, { project }) {
    if (clear) remove(pathOf(project));
    if (task !== undefined) {
      save(project, { v: 1, task: usableText(task, "Say what to assess"), advice: null });
    }
    return Promise.resolve(shown(latest(project)));
  },
});

const harnessAssessmentSubmit = tool({
  name: "harness_assessment_submit",
  description: "Record the evidence and the recommendation of the open assessment.",
  effect: "replaces",
  input: adviceSchema.shape,
  output,
  run(advice, { project }) {
    const open = latest(project);
    if (!open) {
      throw new HarnessError("refusal", "No assessment is open", { hint: "harness_assess with a task" });
    }
    usableText(advice.recommendation, "Say what you recommend");
    save(project, { ...open, advice });
    return Promise.resolve(shown({ ...open, advice }));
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

function latest(project: Project): Assessment | undefined {
  const text = readText(pathOf(project));
  return text === undefined
    ? undefined
    : parseJson(text, assessmentSchema, pathOf(project), "harness_assess with clear");
}

function save(project: Project, assessment: Assessment): void {
  writeAtomic(pathOf(project), formatJson(assessment));
}

function pathOf({ repository }: Project): string {
  return join(repository.stateDir, "assessment.json");
}
