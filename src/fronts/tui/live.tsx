// The compact view of `loop` on a terminal: its log scrolls by, and what runs now stays underneath.
import { Box, Static, useWindowSize } from "ink";
import type { ReactNode } from "react";
import type { Facts } from "../../core/facts.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import { narrate } from "../../views/narration.ts";
import { clock } from "../../views/text/format.ts";
import { faint, type Line, strong, styled } from "../../views/text/lines.ts";
import type { ProgressView } from "../shared/screens.ts";
import { mount } from "./mount.ts";
import { Row, Rows } from "./pane.tsx";
import { toneOfEntry } from "./views/evidence.ts";
import { FRAME_MS } from "./views/marks.ts";
import { gauges, type Glance, taskLines } from "./views/overview.ts";
import process from "node:process";

export async function showLiveView(harness: Harness): Promise<ProgressView> {
  const glanceAt = await harness.glances();
  const log: Line[] = [];
  const active = new Map<string, Facts>();
  const frame = (): ReactNode => {
    const glances = [...active.values()].map(glanceAt);
    return <Live log={[...log]} glances={glances} />;
  };
  const app = mount(frame(), { stdout: process.stderr, incrementalRendering: false });
  const draw = (): void => {
    try {
      app.rerender(frame());
    } catch {
      // A picture is no reason to stop a night's work, and the next one may do.
    }
  };
  const timer = setInterval(draw, FRAME_MS);
  return {
    onEntry(entry, facts) {
      const { closed, parked } = facts.progress;
      if (closed || parked || entry.type === "stalled") active.delete(facts.id);
      else active.set(facts.id, facts);
      const text = narrate(entry, facts);
      if (text) log.push([faint(`${clock(entry.at)} ${facts.id}  `), styled(toneOfEntry(entry), text)]);
    },
    onNotice: (message) => log.push([styled("warn", message)]),
    async close() {
      clearInterval(timer);
      active.clear();
      draw();
      await app[Symbol.asyncDispose]();
    },
  };
}

function Live({ log, glances }: { log: Line[]; glances: Glance[] }): ReactNode {
  const { columns, rows } = useWindowSize();
  const lines = glances.flatMap((glance): Line[] => [
    [],
    [strong(glance.facts.id)],
    ...gauges(glance, columns),
    ...taskLines(glance),
  ]);
  return (
    <>
      <Static items={log}>{(line, index) => <Row key={index} line={line} wraps />}</Static>
      {/* A view as tall as the window would have Ink clear the scrollback on every frame. */}
      <Box flexDirection="column">
        <Rows lines={lines.slice(0, rows - 2)} />
      </Box>
    </>
  );
}
