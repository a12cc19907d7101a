// Draws a terminal screen, as tmux captures it, as an SVG image. Each character is placed on its own cell.
import stringWidth from "string-width";

const CELL = { width: 8.4, height: 17 };
const MARGIN = 14;

/** The colours are red to cyan, in the order of their escape codes. */
const THEMES = {
  dark: {
    paper: "#15181e",
    ink: "#d7dae0",
    colours: ["#f47067", "#6bc46d", "#e0b341", "#6cb6ff", "#d2a8ff", "#56c8d8"],
  },
  light: {
    paper: "#ffffff",
    ink: "#24292f",
    colours: ["#cf222e", "#1a7f37", "#9a6700", "#0969da", "#8250df", "#1b7c83"],
  },
};

interface Pen {
  bold?: boolean;
  dim?: boolean;
  inverse?: boolean;
  colour?: number;
}

/** Lines have to meet their neighbours, which a font's own need not. Each runs from a cell's centre to these sides. */
const ARMS: Record<string, string> = {
  "─": "lr",
  "╌": "r",
  "│": "ud",
  "├": "udr",
  "┤": "udl",
  "┴": "lru",
  "┼": "udlr",
  "└": "ur",
  "╰": "ur",
  "╯": "ul",
  "╭": "dr",
  "╮": "dl",
};
const BLOCKS = "▁▂▃▄▅▆▇█";

export function screenToSvg(
  screen: string,
  columns: number,
  themeName: keyof typeof THEMES = "dark",
): string {
  const { paper, ink, colours } = THEMES[themeName];
  const rows = screen.replace(/\n$/, "").split("\n");
  const shapes: string[] = [];
  let pen: Pen = {};
  for (const [row, line] of rows.entries()) {
    let column = 0;
    // deno-lint-ignore no-control-regex
    for (const [, codes, text] of line.matchAll(/\x1b\[([\d;]*)m|([^\x1b]+)/g)) {
      if (text === undefined) {
        pen = (codes ?? "").split(";").map(Number).reduce(applyCode, pen);
        continue;
      }
      const colour = colours[pen.colour ?? -1] ?? ink;
      if (pen.inverse) shapes.push(box(column, row, stringWidth(text), 1, colour));
      shapes.push(drawRun(text, column, row, pen.inverse ? paper : colour, pen));
      column += stringWidth(text);
    }
  }
  const [width, height] = [round(columns * CELL.width + 2 * MARGIN), rows.length * CELL.height + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<rect width="100%" height="100%" rx="8" fill="${paper}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" font-size="14" ` +
    `font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace">`,
    ...shapes.filter(Boolean),
    "</g></svg>\n",
  ].join("\n");
}

function applyCode(pen: Pen, code: number): Pen {
  if (code >= 31 && code <= 39) return { ...pen, colour: code - 31 };
  const changes: Record<number, Pen> = {
    1: { bold: true },
    2: { dim: true },
    7: { inverse: true },
    22: { bold: false, dim: false },
    27: { inverse: false },
  };
  return code === 0 ? {} : { ...pen, ...changes[code] };
}

function drawRun(run: string, start: number, row: number, colour: string, { bold, dim }: Pen): string {
  const parts: string[] = [];
  let column = start;
  // A stretch of one shape, a word in ASCII, or any other one character.
  for (const [text] of run.matchAll(/([─▁-█ ])\1*|[!-~]+|./gu)) {
    const [first = "", cells] = [text[0], stringWidth(text)];
    const [arms, eighths] = [ARMS[first], BLOCKS.indexOf(first) + 1];
    if (arms) {
      const centre = `M${round((column + cells / 2) * CELL.width)} ${(row + 0.5) * CELL.height}`;
      const [across, along] = [round(cells * CELL.width / 2), CELL.height / 2];
      const moves: Record<string, string> = {
        l: `h-${across}`,
        r: `h${across}`,
        u: `v-${along}`,
        d: `v${along}`,
      };
      parts.push(`<path d="${[...arms].map((arm) => centre + moves[arm]).join("")}" stroke="${colour}"/>`);
    } else if (eighths > 0) {
      parts.push(box(column, row + 1 - eighths / 8, cells, eighths / 8, colour));
    } else if (first !== " ") {
      const xs = [...text].map((_, index) => round((column + index) * CELL.width)).join(" ");
      const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
      parts.push(`<text x="${xs}" y="${row * CELL.height + 13}">${escaped}</text>`);
    }
    column += cells;
  }
  const style = `fill="${colour}"${bold ? ' font-weight="bold"' : ""}${dim ? ' opacity=".55"' : ""}`;
  return parts.length > 0 ? `<g ${style}>${parts.join("")}</g>` : "";
}

function box(column: number, row: number, width: number, height: number, colour: string): string {
  const [x, y, w, h] = [column * CELL.width, row * CELL.height, width * CELL.width, height * CELL.height].map(
    round,
  );
  return `<rect x="${x}" y="${y}" width="${w}" height="${h}" fill="${colour}" shape-rendering="crispEdges"/>`;
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}
