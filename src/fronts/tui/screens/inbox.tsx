// The features that wait for a person, each with its question and evidence.
import type { ReactNode } from "react";
import type { Card } from "../../../engine/harness/board.ts";
import { clock } from "../../../views/text/format.ts";
import { accent, faint, type Line, section, stack, strong, wrap } from "../../../views/text/lines.ts";
import { responseTo } from "../actions/inbox.ts";
import { EmptyPane, inside, Pane } from "../pane.tsx";
import { waitOf } from "../waiting.ts";
import { ListAndDetail, type ScreenProps } from "./layout.tsx";

const EMPTY = "When a feature needs an answer or an approval it shows here, and the terminal rings.";

export function Inbox(props: ScreenProps): ReactNode {
  const { selected: card, viewport } = props.ui;
  if (!card) return <EmptyPane {...props} title="Inbox" headline="Nothing needs you." text={EMPTY} />;
  return (
    <ListAndDetail
      {...props}
      title="Waiting for you"
      detail={(size) => (
        <Pane {...size} title={card.id} lines={questionLines(card, inside(size).width)} viewport={viewport} />
      )}
    />
  );
}

function questionLines(card: Card, width: number): Line[] {
  const wait = waitOf(card.facts);
  if (!wait) return [];
  const { question, evidence, next } = wait.park;
  return stack(
    [...wrap(strong(question), width), [faint(`Asked at ${clock(wait.at)}, at stage ${card.status.stage}`)]],
    [["Press ", accent("Enter"), ` to ${responseTo(card)?.label}`]],
    section("Evidence", evidence.flatMap((item) => wrap(item, width, [faint("• ")]))),
    section("From a shell", wrap(faint(next), width)),
  );
}
