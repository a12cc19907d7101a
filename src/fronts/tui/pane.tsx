// The pieces that every screen is built of. All text reaches the terminal through `Row`.
import { Box, Text, type TextProps } from "ink";
import type { ReactNode } from "react";
import {
  cell,
  faint,
  inert,
  joined,
  type Line,
  stack,
  strong,
  styled,
  textOf,
  type Tone,
  toneOf,
  widthOf,
  wrap,
} from "../../views/text/lines.ts";
import type { Viewport } from "./viewport.ts";

export interface Size {
  width: number;
  height: number;
}

/** Only the terminal's own palette, on its own background, so that light and dark themes both work. */
const THEME: Record<Tone, TextProps> = {
  strong: { bold: true },
  faint: { dimColor: true },
  accent: { color: "cyan" },
  good: { color: "green" },
  warn: { color: "yellow" },
  bad: { color: "red" },
  asks: { color: "magenta", bold: true },
  selected: { inverse: true },
};

const COLOURLESS = Boolean(Deno.env.get("NO_COLOR"));

function styleOf(tone: Tone | undefined): TextProps {
  return { ...tone && THEME[tone], ...COLOURLESS && { color: undefined } };
}

export function Row({ line, wraps }: { line: Line; wraps?: boolean }): ReactNode {
  const spans = line.map((span, index) => (
    <Text key={index} {...styleOf(toneOf(span))}>{inert(textOf(span)).replaceAll("\n", " ")}</Text>
  ));
  return <Text wrap={wraps ? "wrap" : "truncate"}>{line.some(textOf) ? spans : " "}</Text>;
}

export function Rows({ lines }: { lines: Line[] }): ReactNode {
  return lines.map((line, index) => <Row key={index} line={line} />);
}

/** The room for text in a pane of this size. */
export function inside({ width, height }: Size): Size {
  return { width: Math.max(1, width - 4), height: Math.max(1, height - 2) };
}

interface PaneProps extends Size {
  title: string | Line;
  lines: Line[];
  /** Given to the one pane of a screen that the keys scroll. */
  viewport?: Viewport;
  /** Rests at the end, as a log does. */
  follows?: boolean;
  /** The first line on show, until the person scrolls. */
  restsAt?: number;
  /** Set at the right of the bottom border. */
  note?: string;
  tone?: Tone;
}

export function Pane(props: PaneProps): ReactNode {
  const { width, height, title, lines, viewport, follows, tone = "faint" } = props;
  const room = inside(props).height;
  const top = viewport?.place(lines.length, room, follows, props.restsAt) ??
    (follows ? Math.max(0, lines.length - room) : 0);
  const below = lines.length - top - room;
  const more = [top > 0 && `↑ ${top}`, below > 0 && `↓ ${below}`, "PgUp PgDn"].filter(Boolean);
  const note = (props.note ?? (viewport && more.length > 1 ? more.join("  ") : "")).slice(
    0,
    Math.max(0, width - 6),
  );
  const whole = typeof title === "string" ? [styled("strong", title)] : title;
  const heading = widthOf(whole) > width - 6 ? [cell(whole.map(textOf).join(""), width - 6)] : whole;
  const rule = (cells: number): string => "─".repeat(Math.max(0, cells));
  const edge = (text: string): Line[number] => styled(tone, text);
  const { color, dimColor } = styleOf(tone);
  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0}>
      <Row line={[edge("╭─ "), ...heading, edge(` ${rule(width - widthOf(heading) - 5)}╮`)]} />
      <Box
        flexDirection="column"
        height={room}
        paddingX={1}
        borderStyle="round"
        borderTop={false}
        borderBottom={false}
        borderColor={color}
        borderDimColor={dimColor}
      >
        <Rows lines={lines.slice(top, top + room)} />
      </Box>
      <Row line={[edge(`╰${note ? `${rule(width - note.length - 5)} ${note} ─` : rule(width - 2)}╯`)]} />
    </Box>
  );
}

export function EmptyPane(props: Size & { title: string; headline: string; text: string }): ReactNode {
  const lines = stack([[], [strong(props.headline)]], wrap(faint(props.text), inside(props).width));
  return <Pane {...props} lines={lines} />;
}

/** The tab that is open, and a title that names them all if they fit. */
export function openTab<Tab extends { name: string }>(
  tabs: readonly [Tab, ...Tab[]],
  count: number,
  width: number,
): { tab: Tab; title: Line } {
  const tab = tabs.at(count % tabs.length) ?? tabs[0];
  const current = [styled("strong", `[${tab.name}]`)];
  const title = joined(tabs.map((each) => each === tab ? current : [faint(each.name)]), "  ");
  return { tab, title: widthOf(title) <= width - 6 ? title : current };
}
