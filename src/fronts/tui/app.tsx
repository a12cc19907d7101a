// The whole frame: header, screen, any dialog, status and keys. A new screen is a row in SCREENS.
import { Box, useApp, useInput, usePaste, useWindowSize } from "ink";
import { Component, type ReactNode } from "react";
import { footerLine, headerLine, statusLine } from "./chrome.ts";
import { describeError } from "../../views/text/format.ts";
import { paste, receive } from "./input.ts";
import { accent, type Line, stack, styled, wrap } from "../../views/text/lines.ts";
import { Pane, Row, type Size } from "./pane.tsx";
import { Approval } from "./screens/approval.tsx";
import { Change } from "./screens/change.tsx";
import { Help } from "./screens/help.tsx";
import { Inbox } from "./screens/inbox.tsx";
import { InterviewScreen } from "./screens/interview.tsx";
import type { ScreenProps } from "./screens/layout.tsx";
import { Metrics } from "./screens/metrics.tsx";
import { Monitor } from "./screens/monitor.tsx";
import { ReportScreen } from "./screens/report.tsx";
import type { Dialog, ScreenName, Ui } from "./ui.ts";

const SCREENS: Record<ScreenName, (props: ScreenProps) => ReactNode> = {
  monitor: Monitor,
  inbox: Inbox,
  metrics: Metrics,
  report: ReportScreen,
  approval: Approval,
  change: Change,
  interview: InterviewScreen,
  help: Help,
};

const CHROME_ROWS = 3;
const LEAST = { width: 30, height: 8 };

export function App({ ui }: { ui: Ui }): ReactNode {
  const { columns: width, rows } = useWindowSize();
  ui.terminal.lend = useApp().suspendTerminal;
  useInput((input, key) => receive(ui, input, key));
  usePaste((text) => paste(ui, text));
  if (width < LEAST.width || rows < LEAST.height) return <Row line={["The window is too small"]} />;

  const { dialog } = ui;
  const body = rows - CHROME_ROWS;
  const lines = dialog ? dialogLines(dialog, { width: width - 4, height: body - 2 }) : [];
  // A dialog stands under the screen, so that the evidence stays in view while one answers.
  const needed = dialog ? lines.length + 2 : 0;
  const height = body - needed >= 3 ? body - needed : 0;
  const Screen = SCREENS[ui.screen];
  return (
    <Box flexDirection="column" width={width} height={rows}>
      <Row line={headerLine(ui, width)} />
      {height > 0 && (
        <Guard width={width} height={height}>
          <Screen ui={ui} width={width} height={height} />
        </Guard>
      )}
      {dialog && (
        <Pane
          {...{ width, lines }}
          height={body - height}
          title={dialog.title}
          tone={dialog.kind === "notice" ? "bad" : "accent"}
        />
      )}
      <Row line={statusLine(ui)} />
      <Row line={footerLine(ui, width)} />
    </Box>
  );
}

function dialogLines(dialog: Dialog, { width, height }: Size): Line[] {
  const text = wrap(dialog.text, width);
  const choices = dialog.choices?.flatMap((choice) => choice.lines(width));
  if (dialog.kind !== "prompt") return stack(text, choices).slice(0, height);
  const typed = dialog.field.lines(width - 2, Math.max(1, Math.floor(height / 3)))
    .map((line, row): Line => [accent(row === 0 ? "> " : "  "), ...line]);
  const form = stack(typed, choices).slice(0, height);
  return stack(text.slice(0, Math.max(0, Math.min(5, height - form.length - 1))), form);
}

type GuardProps = Size & { children: ReactNode };
type GuardState = { error?: unknown; children?: ReactNode };

/** A file that cannot be read spoils one frame of one screen, and the next frame tries again. */
class Guard extends Component<GuardProps, GuardState> {
  override state: GuardState = {};

  static getDerivedStateFromError(error: unknown): GuardState {
    return { error };
  }

  static getDerivedStateFromProps({ children }: GuardProps, state: GuardState): GuardState {
    return { children, error: state.children && state.children !== children ? undefined : state.error };
  }

  override render(): ReactNode {
    const { children, ...size } = this.props;
    if (this.state.error === undefined) return children;
    const lines = wrap(styled("bad", describeError(this.state.error)), size.width - 4);
    return <Pane {...size} title="This cannot be shown" lines={lines} />;
  }
}
