// The rows above and below every screen.
import { basename } from "node:path";
import { bindingsFor } from "./keys.ts";
import { accent, faint, flow, joined, type Line, styled, widthOf } from "../../views/text/lines.ts";
import { MAIN_SCREENS, type Ui } from "./ui.ts";
import { spinner } from "./views/marks.ts";

export function headerLine(ui: Ui, width: number): Line {
  const waiting = ui.waiting.length;
  const tabs = MAIN_SCREENS.flatMap((name, index): Line => {
    const isCurrent = name === ui.main && !ui.overlay;
    const badge = name === "inbox" && waiting > 0 ? styled("asks", `◆${waiting} `) : "";
    return [styled(isCurrent ? "selected" : undefined, ` ${index + 1} ${capitalized(name)} `), badge];
  });
  const left = [...tabs, ...ui.overlay ? [styled("selected", ` ${capitalized(ui.overlay.name)} `)] : []];
  const place = faint(`${basename(ui.harness.root)}  `);
  return spread(left, [[place, loopState(ui)], [loopState(ui)]], width);
}

export function statusLine(ui: Ui): Line {
  const { toast, busy, board, caption } = ui;
  if (toast) return [" ", styled(toast.tone, toast.text)];
  if (board.error) return [" ", styled("bad", board.error)];
  if (busy > 0) return [" ", spinner(), faint(" Working")];
  return [" ", board.isLoading ? faint("Reading features…") : styled("warn", caption?.(ui) ?? "")];
}

/** As many of the keys that apply as fit. The way to the others always does. */
export function footerLine(ui: Ui, width: number): Line {
  const shown = new Map<string, Line>();
  for (const binding of bindingsFor(ui)) {
    const [first = "", second = ""] = binding.keys;
    const key = /^[↑←]/.test(first) ? first + second : first === "PgUp" ? second : first;
    const label = binding.label(ui);
    if (label && !shown.has(key)) shown.set(key, [accent(key), faint(` ${label}`)]);
  }
  const help = ui.dialog || ui.help || ui.field?.text ? [] : [accent("?"), faint(" keys")];
  const [keys = []] = flow([...shown.values()], "  ", width - widthOf(help) - 4);
  return spread([" ", ...keys], [help], width);
}

function loopState({ loop, board }: Ui): Line[number] {
  if (board.paused) return styled("warn", "‖ paused");
  if (!loop.isRunning) return faint("○ loop off");
  if (loop.trouble) return styled("warn", "● loop held up");
  const isBusy = board.cards.some(({ status }) => status.status === "running");
  return styled("good", isBusy ? "● loop running" : "● loop idle");
}

/** Sets the first of `rights` that fits at the right edge. */
function spread(left: Line, rights: Line[], width: number): Line {
  const gap = (right: Line): number => width - widthOf(left) - widthOf(right) - 1;
  const right = rights.find((candidate) => gap(candidate) > 0);
  return right ? joined([left, right], " ".repeat(gap(right))) : left;
}

function capitalized(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}
