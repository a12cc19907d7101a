// Turns what the terminal sends into the key names of the table, and carries them out.
import type { Key } from "ink";
import { bindingsFor } from "./keys.ts";
import type { Ui } from "./ui.ts";

const NAMED: [keyof Key, string][] = [
  ["upArrow", "↑"],
  ["downArrow", "↓"],
  ["leftArrow", "←"],
  ["rightArrow", "→"],
  ["pageUp", "PgUp"],
  ["pageDown", "PgDn"],
  ["home", "Home"],
  ["end", "End"],
  ["return", "Enter"],
  ["escape", "Esc"],
  ["tab", "Tab"],
  ["backspace", "Backspace"],
  ["delete", "Delete"],
];

const CONTROLS: Record<string, string> = { "\r": "Enter", "\n": "Ctrl-J", "\t": "Tab", "\x7f": "Backspace" };

export function receive(ui: Ui, input: string, key: Key): void {
  const named = NAMED.find(([flag]) => key[flag])?.[1];
  if (named === "Enter" && key.meta) return press(ui, "Alt-Enter");
  if (named) return press(ui, named === "Tab" && key.shift ? "Shift-Tab" : named);
  if (key.ctrl) return press(ui, `Ctrl-${input.toUpperCase()}`);
  if (key.meta) return;
  // A terminal without bracketed paste sends a paste as one burst, whose line ends must not send it.
  if (ui.field && /.[\r\n]+[\t\P{Cc}]/u.test(input)) return paste(ui, input);
  for (const character of input) {
    const control = character < " " ? `Ctrl-${String.fromCharCode(character.charCodeAt(0) + 64)}` : undefined;
    const name = CONTROLS[character] ?? control;
    // Only a question mark can be both text and a key; an arrow that is typed is just text.
    if (name || !ui.field || character === "?") press(ui, name ?? character);
    else paste(ui, character);
  }
}

/** Pasted text is never taken for keys. */
export function paste(ui: Ui, text: string): void {
  if (ui.typedAhead) return void ui.typedAhead.push(() => paste(ui, text));
  ui.field?.insert(text);
  ui.onChange();
}

export function press(ui: Ui, key: string): void {
  if (key === "Ctrl-C") return ui.terminal.quit();
  if (ui.typedAhead) return void ui.typedAhead.push(() => press(ui, key));
  const bindings = bindingsFor(ui).filter(({ keys }) => keys.includes(key));
  const action = bindings.map((binding) => binding.action(ui, binding.keys.indexOf(key))).find(Boolean);
  const excuse = ui.selected && bindings[0]?.otherwise;
  ui.toast = undefined;
  ui.followsWork = false;
  if (action) void ui.attempt(ui.conversation ? () => holdingKeys(ui, action()) : action);
  else if (key === "?") paste(ui, key);
  else if (excuse) ui.say(excuse, "faint");
}

/** What is typed while an answer is being stored is meant for the question after it. */
function holdingKeys(ui: Ui, result: unknown): unknown {
  if (!(result instanceof Promise)) return result;
  const held: (() => void)[] = ui.typedAhead = [];
  return result.finally(() => {
    ui.typedAhead = undefined;
    for (const replay of held) replay();
  });
}
