// One question at a time, beside the document that the answers grow and what is still missing in it.
import { Box } from "ink";
import type { ReactNode } from "react";
import { DRAFTS } from "../../../core/chain.ts";
import type { Config } from "../../../core/config.ts";
import { parseDiscovery } from "../../../core/documents/discovery.ts";
import { plural } from "../../../core/text.ts";
import { since } from "../../../views/text/format.ts";
import { accent, faint, type Line, stack, strong, styled, wrap } from "../../../views/text/lines.ts";
import type { Conversation } from "../conversation.ts";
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
  const gaps = gapLines(conversation, ui.harness.config, side - 4);
  const gapsHeight = Math.min(gaps.length + 2, height >> 1);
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
            height={height - gapsHeight}
            title={DRAFTS.interviewer}
            lines={markdownLines(interview.document, side - 4)}
            viewport={ui.viewport}
          />
          <Pane width={side} height={gapsHeight} title="What it needs" lines={gaps} />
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
    : "Something is still missing. Go back with Shift-Tab, or edit the document with Ctrl-O.";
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

/** A problem's own message is advice for someone who writes the file by hand. */
function gapLines({ interview }: Conversation, { requirements }: Config, width: number): Line[] {
  if (interview.problems.length === 0) return [[mark("done"), styled("good", " Ready to queue")]];
  const { openPoints, missingSections, criteria } = parseDiscovery(interview.document);
  const [asked, least] = [
    openPoints.filter(({ asked }) => asked).length,
    requirements.min_acceptance_criteria,
  ];
  const gaps = [
    ...asked > 0 ? [plural(asked, "open question")] : [],
    ...missingSections.map((name) => `Section: ${name}`),
    ...criteria.length < least ? [`Criteria: ${criteria.length} of at least ${least}`] : [],
  ];
  return (gaps.length > 0 ? gaps : interview.problems.map(({ message }) => message))
    .flatMap((text) => wrap(text, width, [styled("warn", "○ ")]).slice(0, 2));
}
