// A feature's change beside its evidence, where it is confirmed, refused or landed.
import type { ReactNode } from "react";
import { type Line, stack, styled, wrap } from "../../../views/text/lines.ts";
import { recordOf } from "../slow_texts.ts";
import { changeLines } from "../views/change.ts";
import { endingLines, headline } from "../views/overview.ts";
import { awaitsVerdict } from "../waiting.ts";
import type { ScreenProps } from "./layout.tsx";
import { DIFF, FINDINGS } from "./monitor.tsx";
import { type Tab, TabsAndSide } from "./tabs.tsx";

const EVIDENCE: Tab = {
  name: "Evidence",
  lines(card, { width }): Line[] {
    const asked = awaitsVerdict(card.facts) && card.status.question?.question;
    const standing = asked ? wrap(asked, width, [styled("asks", "◆ ")]) : endingLines(card, width);
    return stack(
      [...headline(card, width), ...standing],
      changeLines(card.facts, card.feature.entries(), width),
    );
  },
};

const RECORD: Tab = {
  name: "Record",
  lines(card, { width }, ui): Line[] {
    const text = recordOf(card, ui) ?? "Verifying…";
    return text
      ? text.split("\n").flatMap((line) => wrap(line.trim(), width, [/^ */.exec(line)?.[0] ?? ""]))
      : [];
  },
  empty: "The signed record is made with the commit.",
};

export function Change(props: ScreenProps): ReactNode {
  const card = props.ui.selected;
  return card && <TabsAndSide {...props} card={card} tabs={[EVIDENCE, DIFF, FINDINGS, RECORD]} share={0.5} />;
}
