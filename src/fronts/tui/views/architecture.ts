// A strict feature's architecture: what was weighed, what is recommended, and what people have said.
import type { Facts } from "../../../core/facts.ts";
import { describeDecider } from "../../../core/strict.ts";
import { clock } from "../../../views/text/format.ts";
import { faint, type Line, section, stack, wrap } from "../../../views/text/lines.ts";
import { markdownLines } from "./documents.ts";

export function choiceLines({ chain: { architecture } }: Facts, width: number): Line[] {
  const { alternatives = [], recommendation = "" } = architecture ?? {};
  return stack(
    section("Alternatives", alternatives.flatMap((name) => wrap(name, width, [faint("• ")]))),
    section("Recommended", recommendation ? markdownLines(recommendation, width) : []),
  );
}

export function discussionLines({ progress: { discussion } }: Facts, width: number): Line[] {
  if (discussion.every(({ type }) => type === "drafted")) return [];
  let revision = 0;
  const lines = discussion.flatMap((turn) => {
    const text = turn.type === "drafted"
      ? faint(`The architect wrote revision ${++revision}`)
      : turn.type === "signed_off"
      ? `${describeDecider(turn)} signed it off`
      : `${describeDecider(turn)}${turn.revise ? " sent it back" : ""}: ${turn.text}`;
    return wrap(text, width, [faint(`${clock(turn.at)} `)]);
  });
  return section("Discussion", lines);
}
