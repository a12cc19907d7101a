// What the selected feature cost, and all features together.
import type { ReactNode } from "react";
import type { Card } from "../../../engine/harness/board.ts";
import { type FeatureMetrics, featureMetrics, summarize } from "../../../views/metrics.ts";
import type { Line } from "../../../views/text/lines.ts";
import { featureLines, summaryLines } from "../../../views/text/metrics.ts";
import { EmptyPane, inside, openTab, Pane } from "../pane.tsx";
import { ListAndDetail, type ScreenProps } from "./layout.tsx";

const EMPTY = "Cost, time and first-pass rate show here once a feature has run. Press 1 to queue one.";

const known = new WeakMap<Card, FeatureMetrics>();

function metricsOf(card: Card): FeatureMetrics {
  const metrics = known.get(card) ?? featureMetrics(card.facts, card.feature.entries());
  known.set(card, metrics);
  return metrics;
}

export function Metrics(props: ScreenProps): ReactNode {
  if (props.ui.listed.length === 0) {
    return <EmptyPane {...props} title="Metrics" headline="Nothing to measure yet." text={EMPTY} />;
  }
  return <ListAndDetail {...props} title="Features" detail={(size) => <Detail ui={props.ui} {...size} />} />;
}

function Detail({ ui: { board, selected, tab: count, viewport }, ...size }: ScreenProps): ReactNode {
  const { width, height } = inside(size);
  const own = selected ? featureLines(metricsOf(selected), width, height < 50 ? 6 : 11) : [];
  const all = summaryLines(summarize(board.cards.map(metricsOf)), board.calibration, width);
  const tabs: [{ name: string; lines: Line[] }, { name: string; lines: Line[] }] = [
    { name: "This feature", lines: own },
    { name: "All features", lines: all },
  ];
  const rest = height - all.length;
  if (rest >= all.length + 2) {
    return (
      <>
        <Pane width={size.width} height={rest} title={tabs[0].name} lines={own} viewport={viewport} />
        <Pane width={size.width} height={all.length + 2} title={tabs[1].name} lines={all} />
      </>
    );
  }
  const { tab, title } = openTab(tabs, count, size.width);
  return <Pane {...size} title={title} lines={tab.lines} viewport={viewport} />;
}
