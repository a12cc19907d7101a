// The small pictures that screens share. Each has its own shape, so none depends on colour.
import { stagesOf } from "../../../core/stages/tracks.ts";
import { faint, flow, type Line, type Span, styled, type Tone } from "../../../views/text/lines.ts";
import type { Subject } from "../at_work.ts";

export const FRAME_MS = 500;
const SPINNER = "◐◓◑◒";

const MARKS: Record<string, [Tone, string]> = {
  parked: ["asks", "◆"],
  escalate: ["asks", "◆"],
  needs_retry: ["warn", "↻"],
  done: ["good", "✓"],
  abandoned: ["faint", "×"],
  failed: ["bad", "✗"],
};

export function spinner(): Span {
  return styled("accent", SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length] ?? "");
}

/** For the status of a feature or of a task. */
export function mark(status: string): Span {
  if (status === "running" || status === "in_progress") return spinner();
  return styled(...MARKS[status] ?? ["faint", "○"]);
}

export function stageLines(subject: Subject, width: number): Line[] {
  const { facts, status } = subject;
  if (status.status === "abandoned") return [[mark("abandoned"), faint(" abandoned")]];
  const track: readonly string[] = stagesOf(facts.progress);
  const stages = track.filter((stage) => stage !== "commit" || status.stage !== "completed");
  const current = status.status === "done" ? stages.length : stages.indexOf(status.stage);
  const parts = (gap: string): Line[] =>
    stages.map((stage, index) => {
      if (index === current) return [mark(subject.status.status), styled("strong", ` ${stage}`)];
      return index < current ? [mark("done"), gap + stage] : [faint(stage)];
    });
  const roomy = flow(parts(" "), faint(" › "), width);
  return roomy.length === 1 ? roomy : flow(parts(""), " ", width);
}
