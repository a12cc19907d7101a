// A changelog as lines and releases, and the way it writes a release's heading.
import { outline } from "../../core/documents/markdown.ts";

export interface Release {
  /** Undefined for the section of unreleased changes. */
  version: string | undefined;
  /** Lines: the heading, what is under it, and the end, counted from 0. */
  start: number;
  body: number;
  end: number;
}

export interface Changelog {
  lines: string[];
  releases: Release[];
  /** Where the link references and blank lines at the bottom begin. */
  end: number;
  /** The text for other lines, with this file's BOM and line ends. */
  write(lines: string[]): string;
}

const VERSION = /(?<![\d.])\d+\.\d+\.\d+(?:-(?:alpha|beta|rc|pre)[\w.]*)?(?!\.?\d)/;
const UNRELEASED = /^\W*(?:unreleased|upcoming|next(?: release| version)?\W*$)/i;
const UNDERLINE = /^([=~^-])\1{2,}\s*$/;
export const LINK = /^\[([^\]]+)\]:\s/;

export function changelogPath(paths: readonly string[]): string | undefined {
  return ["", "docs?/"].flatMap((folder) =>
    ["change-?log", "changes", "history", "news", "release(?:s|[-_]notes)"].flatMap((name) => {
      const pattern = new RegExp(`^${folder}${name}(?:\\.(?:md|markdown|rst|txt))?$`, "i");
      return paths.filter((path) => pattern.test(path));
    })
  )[0];
}

export function readChangelog(file: string, text: string): Changelog {
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  // In a file of mixed line ends, each CR stays as part of its line.
  const lineEnd = text.includes("\r\n") && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n";
  const lines = text.slice(bom.length).split(lineEnd);
  const end = lines.findLastIndex((line) => line.trim() !== "" && !LINK.test(line)) + 1;
  const source = lines.map((line) => line.replaceAll("\r", " "))
    .map((line) => file.endsWith(".md") ? line : line.replace(/^[~^]{3,}\s*$/, "---"));
  const headings = outline(source.join("\n")).sections.filter(({ title }) =>
    VERSION.test(title) || UNRELEASED.test(title)
  );
  const level = Math.min(...headings.map((heading) => heading.level));
  // Some changelogs set patch releases one level lower, so depth alone does not rule a heading out.
  const starts = headings.length > 0
    ? headings.filter((it) => it.level === level || /^\W*(?:v|version |release )?\d/i.test(it.title))
    : lines.flatMap((title, start) =>
      /^(?:v|version )?\d+\.\d+\.\d+/i.test(title) ? [{ title, start, end }] : []
    );
  const releases = starts.map(({ title, start, end: sectionEnd }, index) => ({
    version: UNRELEASED.test(title) ? undefined : VERSION.exec(title)?.[0],
    start,
    body: start + (UNDERLINE.test(lines[start + 1] ?? "") ? 2 : 1),
    end: Math.min(starts[index + 1]?.start ?? end, sectionEnd, end),
  }));
  return { lines, releases, end, write: (next) => bom + next.join(lineEnd) };
}

/** The heading of `model` with another title, underlined in the same way. */
export function retitled({ lines }: Changelog, model: Release, title: string): string[] {
  const [old = "", underline] = lines.slice(model.start, model.body);
  if (underline === undefined) return [title];
  return [
    title,
    underline.length < old.length ? underline : underline.charAt(0).repeat(
      underline.length === old.length ? title.length : Math.max(title.length, underline.length),
    ),
  ];
}

const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
const MONTH = `(?:${MONTHS.map((name) => name.slice(0, 3)).join("|")})[a-z]*`;
const DATE = new RegExp(
  `\\d{4}([-/])\\d\\d?\\1\\d\\d?|${MONTH}\\.? \\d\\d?(?:st|nd|rd|th)?,? \\d{4}|\\d\\d? ${MONTH} \\d{4}`,
);

/** The first line of a heading like `model`, for another version and date (YYYY-MM-DD). */
export function titleLike(model: string, modelVersion: string, version: string, date: string): string {
  const dated = DATE.exec(model);
  const versionEnd = model.lastIndexOf(modelVersion) + modelVersion.length;
  const end = Math.max(versionEnd, dated ? dated.index + dated[0].length : 0);
  // What follows, but for closing marks, belongs to that release alone: its name, or [YANKED].
  const line = model.slice(0, end) + (/^[\])*_]*(?: #+$)?/.exec(model.slice(end))?.[0] ?? "");
  return advance(line, modelVersion, version).replace(DATE, (old, separator) => {
    if (separator) return date.replaceAll("-", separator);
    const [year = "", month = "", day = ""] = date.split("-");
    const name = (MONTHS[Number(month) - 1] ?? "").slice(
      0,
      MONTHS.some((it) => old.includes(it)) ? undefined : 3,
    );
    return /^\d/.test(old) ? `${Number(day)} ${name} ${year}` : `${name} ${Number(day)}, ${year}`;
  });
}

/** Moves a line on by one release: `v1...v2` in a comparison link becomes `v2...v3`. */
export function advance(line: string, previous: string, version: string): string {
  return line.replaceAll(previous, version).replace(/(?<=compare\/\D*)\d+\.\d+\.\d+[\w-]*(?=\.\.)/, previous);
}
