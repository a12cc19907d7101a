// One question at a time, beside the document that the answers grow and what the gate still misses in it.
import { Box } from "ink";
import type { ReactNode } from "react";
import { DRAFTS } from "../../../core/chain.ts";
import { oneLine, plural } from "../../../core/text.ts";
import type { Conversation } from "../conversation.ts";
import { since } from "../../../views/text/format.ts";
import { accent, faint, type Line, stack, strong, styled, wrap } from "../../../views/text/lines.ts";
import { lastLine } from "../live_logs.ts";
import { inside, Pane, type Size } from "../pane.tsx";
import { markdownLines } from "../views/documents.ts";
import { mark, spinner } from "../views/marks.ts";
import type { ScreenProps } from "./layout.tsx";

/** Below this width, the question has the screen to itself. */
const TWO_COLUMNS = 70;

export function InterviewScreen({ ui, width, height }: ScreenProps): ReactNode {
  const { conversation } = ui;
  if (!conversation) return null;
  const { interview, index, turn } = conversation;
  const side = width < TWO_COLUMNS || height < 10 ? 0 : Math.floor(width * 0.46);
  const size = { width: width - side, height };
  const gate = gateLines(conversation, side - 4);
  const gateHeight = Math.min(gate.length + 2, height >> 1);
  const total = interview.isQuestionnaire ? ` of ${interview.turns.length}` : "";
  return (
    <Box>
      <Pane
        {...size}
        title={turn ? `Question ${index + 1}${total}` : "Interview"}
        note={interview.isQuestionnaire ? "built-in questions, no agent" : ""}
        lines={talkLines(conversation, inside(size))}
        tone="accent"
        follows
      />
      {side > 0 && (
        <Box flexDirection="column">
          <Pane
            width={side}
            height={height - gateHeight}
            title={DRAFTS.interviewer}
            lines={markdownLines(interview.document, side - 4)}
            viewport={ui.viewport}
          />
          <Pane
            width={side}
            height={gateHeight}
            title={interview.problems.length > 0 ? "Requirements gate: missing" : "Requirements gate"}
            lines={gate}
          />
        </Box>
      )}
    </Box>
  );
}

function talkLines(conversation: Conversation, { width, height }: Size): Line[] {
  const { interview, index, activeField } = conversation;
  const earlier = interview.turns.slice(0, index).map(({ question, answer = "" }) => [
    ...wrap(faint(question), width),
    ...wrap(answer, width, [mark("done"), " "]).slice(0, 3),
  ]);
  const typed = activeField?.lines(width - 2, Math.max(1, height >> 1))
    .map((line, row): Line => [accent(row === 0 ? "> " : "  "), ...line]);
  if (activeField?.text === "") typed?.[0]?.push(faint(placeholder(conversation)));
  const tracks = conversation.isAtEnd && conversation.tracks.lines(width);
  return stack(
    ...earlier,
    promptLines(conversation, width),
    suggestionLines(conversation, width),
    typed,
    tracks,
  );
}

function promptLines({ interview, turn, thinkingSince, failure }: Conversation, width: number): Line[] {
  if (turn) return wrap(strong(turn.question), width);
  if (thinkingSince) {
    const doing = interview.turns.length === 0 ? "Reading the code" : "Working your answers in";
    return [
      [spinner(), ` ${doing} `, faint(since(thinkingSince))],
      [faint(`  ${lastLine(interview, "interviewer")}`)],
    ];
  }
  if (failure) {
    const ways = "Press Enter to try again, or Ctrl-T to go on with the built-in questions.";
    return stack(wrap(styled("bad", failure), width), wrap(ways, width));
  }
  const text = interview.problems.length === 0
    ? "That is all. Press Enter to queue the feature."
    : "The gate is not met yet. Go back with Shift-Tab, or edit the document with Ctrl-O.";
  return wrap(strong(text), width);
}

function suggestionLines({ turn, choice, suggestion }: Conversation, width: number): Line[] {
  return (turn?.suggestions ?? []).flatMap((text, index) => {
    if (suggestion === undefined) return wrap(faint(text), width, [faint("○ ")]);
    return index === choice ? wrap(accent(text), width, [accent("● ")]) : wrap(text, width, ["○ "]);
  });
}

function placeholder({ turn, suggestion }: Conversation): string {
  if (!turn) return "or say what to change";
  return suggestion ? "↑↓ pick, Tab edit, or type your own" : "type your answer";
}

function gateLines({ interview }: Conversation, width: number): Line[] {
  const { problems } = interview;
  if (problems.length === 0) return [[mark("done"), styled("good", " Ready to queue")]];
  const asked = interview.turns.filter(({ answer }) => answer === undefined).map(({ question }) => question);
  const others = problems.map(({ message }) => message)
    .filter((message) => !asked.some((question) => message.endsWith(oneLine(question, 400))));
  const open = problems.length - others.length;
  // The gate's advice is for someone who writes the file by hand.
  const needs = others.map((message) =>
    message.replace(/^No heading names "(.*?)".*/, "Section: $1")
      .replace(/^Found (\d+) acceptance criteria, need (\d+).*/, "Criteria: $1 of at least $2")
  );
  return [...open > 0 ? [plural(open, "open question")] : [], ...needs]
    .flatMap((text) => wrap(text, width, [styled("warn", "○ ")]).slice(0, 2));
}
