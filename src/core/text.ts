/** In a live log, sets a tool call apart from the agent's words. */
export const TOOL_MARK = "› ";

/** The unit of every size budget: a quarter of the code points, rounded down. */
export function countTokens(text: string): number {
  const pairs = text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0;
  return Math.floor((text.length - pairs) / 4);
}

export function countBytes(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** Text as the harness compares and signs it: LF line ends, whatever the editor or checkout used. */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

// deno-lint-ignore no-control-regex
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]+[0-~])/g;
const CONTROL = /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Text that is safe to show on a terminal: no escape sequence, control or direction override. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "").replace(CONTROL, "");
}

/** One line of at most `limit` characters. */
export function oneLine(text: string, limit = 100): string {
  const characters = [...text.trim().replace(/\s+/g, " ").slice(0, limit * 2 + 1)];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
}

/** The character at `index`, with its code point if it may be invisible or pass for another. */
export function nameCharacter(text: string, index: number): string {
  const code = text.codePointAt(index) ?? 0;
  const shown = `"${printable(String.fromCodePoint(code))}"`;
  return /^"[!-~]"$/.test(shown) ? shown : `${shown} (U+${code.toString(16).toUpperCase().padStart(4, "0")})`;
}

/** Text as one word of a POSIX shell, quoted only if it has to be. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Nothing, if there is no row. */
export function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0 ? [header, header.map(() => "---"), ...rows].map(line).join("\n") : "";
}

export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Groups digits without `Intl`, whose first use costs more than a whole hook may. */
export function formatNumber(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Orders by code unit, so that no locale changes what is written. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sentence(text: string, limit: number): string {
  return oneLine(text, limit).replace(/[^.?!…]$/u, "$&.");
}
