// Advice on whether and how to do a task. It gates nothing.
import { z } from "zod";

export const adviceSchema = z.object({
  evidence: z.array(z.string()).describe("What you found, each with its file or command"),
  existing_primitives: z.array(z.string()).default([]).describe("What is there already to build on"),
  recommendation: z.string(),
});

export const assessmentSchema = z.object({
  v: z.literal(1),
  task: z.string(),
  advice: adviceSchema.nullable(),
});

export type Assessment = z.infer<typeof assessmentSchema>;
