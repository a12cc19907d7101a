// What has happened to a feature: its journal, its output, and what checks and reviews found.
import { describeFailedChecks } from "../../../core/check_results.ts";
import type { Entry } from "../../../core/events.ts";
import { narrate } from "../../../views/narration.ts";
import { describeFinding } from "../../../core/verdict.ts";
import { liveCalls } from "../at_work.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { clock } from "../../../views/text/format.ts";
import {
  columns,
  faint,
  type Line,
  stack,
  strong,
  styled,
  type Tone,
  wrap,
} from "../../../views/text/lines.ts";
import { logNames, tail } from "../live_logs.ts";
import { mark } from "./marks.ts";

const LOG_BYTES = 48_000;

export function activityLines({ feature, facts }: Card, width: number): Line[] {
  return feature.entries().flatMap((entry) => {
    const text = narrate(entry, facts);
    return text ? wrap(styled(toneOfEntry(entry), text), width, [faint(`${clock(entry.at)} `)]) : [];
  });
}

export function toneOfEntry(entry: Entry): Tone | undefined {
  if (entry.type === "judged") return entry.verdict.status === "pass" ? "good" : "bad";
  const tones: Record<string, Tone> = {
    parked: "asks",
    committed: "good",
    completed: "good",
    warned: "warn",
    stalled: "bad",
  };
  return tones[entry.type];
}

/** The logs of the calls that are running, or else the one that was written last. */
export function outputLines(card: Card, height: number): Line[] {
  const { feature } = card;
  const running = liveCalls(card).map(({ task, role }) => task ?? role);
  if (running.length < 2) {
    const [name] = logNames(feature);
    return name ? tail(feature.liveLog(name), LOG_BYTES).map((line) => [line]) : [];
  }
  const share = Math.max(1, Math.floor(height / running.length));
  return columns(
    running.flatMap((name) =>
      tail(feature.liveLog(name), LOG_BYTES).slice(-share).map((line) => [faint(name), line])
    ),
  );
}

/** The latest first. */
export function findingLines({ feature }: Card, width: number): Line[] {
  return stack(
    ...feature.entries().toReversed().map((entry) => {
      if ((entry.type === "checked" && !entry.passed) || (entry.type === "landed" && !entry.commit)) {
        const subject = entry.type === "landed" ? `landing on ${entry.onto}` : entry.task ?? "base";
        return [
          [mark("failed"), strong(` ${subject}`), faint(" checks")],
          ...describeFailedChecks(entry.results).flatMap((text) => wrap(text, width, ["  "])),
        ];
      }
      if (
        entry.type !== "judged" || entry.source === "checks" || entry.verdict.findings.length === 0
      ) return [];
      const { task, attempt, source, verdict: { status, failure_class, findings } } = entry;
      const about = [`attempt ${attempt}`, source, failure_class].filter(Boolean).join(" · ");
      return [
        [mark(status === "pass" ? "done" : "failed"), strong(` ${task}`), faint(` ${about}`)],
        ...findings.flatMap((finding) => {
          const severity = styled(finding.severity === "error" ? "bad" : "warn", finding.severity.padEnd(6));
          return wrap(describeFinding(finding), width, ["  ", severity]);
        }),
      ];
    }),
  );
}
