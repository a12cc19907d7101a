// What has happened to a feature: its journal, its output, and what checks and reviews found.
import type { Call } from "../../../core/progress.ts";
import { TOOL_MARK } from "../../../core/text.ts";
import { readText } from "../../../exec/system/files.ts";
import { describeFailedChecks } from "../../../core/check_results.ts";
import type { Entry } from "../../../core/events.ts";
import { narrate } from "../../../views/narration.ts";
import { describeFinding } from "../../../core/verdict.ts";
import { liveCalls } from "../at_work.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { clock } from "../../../views/text/format.ts";
import { faint, type Line, stack, strong, styled, type Tone, wrap } from "../../../views/text/lines.ts";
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
export function outputLines(card: Card, width: number, height: number): Line[] {
  const { feature } = card;
  const running = liveCalls(card);
  const linesOf = (log: string): Line[] =>
    tail(feature.liveLog(log), LOG_BYTES).flatMap((line) =>
      line.startsWith(TOOL_MARK) ? [[faint(line)]] : line.length > width ? wrap(line, width) : [[line]]
    );
  if (running.length < 2) return logNames(feature).slice(0, 1).flatMap(linesOf);
  const share = Math.max(1, Math.floor(height / running.length) - 1);
  return running.flatMap((call) => [
    [strong(describeCall(card, call))],
    ...linesOf(call.task ?? call.role).slice(-share),
  ]);
}

/** Whose output is on show, if it is one agent's. */
export function speakerOf(card: Card): string | undefined {
  const [call, other] = liveCalls(card);
  const isOnShow = call && !other && logNames(card.feature)[0] === (call.task ?? call.role);
  return isOnShow ? describeCall(card, call) : undefined;
}

function describeCall({ feature }: Card, { role, task, attempt, provider, model }: Call["started"]): string {
  const named = readText(`${feature.liveLog(task ?? role)}.model`);
  return [task ? `${role} of ${task}` : role, `attempt ${attempt}`, named || model || provider].join(" · ");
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
