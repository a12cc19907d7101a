// Finds runs of six or more lines that a change adds and that also stand somewhere else.
import type { Change } from "./change.ts";
import { type CodeLine, codeLines } from "./code_lines.ts";

export interface Place {
  file: string;
  line: number;
  end_line: number;
}

export interface Duplicate extends Place {
  also: Place;
}

const RUN_LENGTH = 6;
/** Licence headers, import blocks and closing brackets repeat without anything having been copied. */
const LEAST_CODE = RUN_LENGTH / 2;
const NOT_CODE = [
  /^[^\p{L}\p{N}]*$|^(end|fi|done|esac)$/u,
  /^(\/\/|\/\*|\*( |$)|#|-- )/,
  /^(import|use|pub use|using|package) |^from \S+ import | from ["']\S+["'];?$|= require\(/,
  /^(type )?(\w+ as )?\w+,$|^(\w+ )?"\S+"$/,
];

interface Window {
  text: string;
  lines: CodeLine[];
  file: string;
  /** Where it starts among the file's code lines. */
  index: number;
}

export async function findDuplicates(change: Change): Promise<Duplicate[]> {
  const added = await addedWindows(change);
  if (!added.some(isMostlyCode)) return [];

  const idOf = ({ file, index }: Window): string => `${index} ${file}`;
  const addedIds = new Set(added.map(idOf));
  const wanted = new Set(added.map(({ text }) => text));
  const firstLines = new Set(added.map(({ lines }) => lines[0]?.text));
  // The original is the first copy that was there before or, where all are new, the first of all.
  const originals = new Map<string, Window>();
  for await (const [file, text] of change.after.listing.texts([...change.after.files.keys()])) {
    for (const window of windowsOf(file, codeLines(text), (line) => firstLines.has(line))) {
      const known = originals.get(window.text);
      const isBetter = !known || (addedIds.has(idOf(known)) && !addedIds.has(idOf(window)));
      if (isBetter && wanted.has(window.text)) originals.set(window.text, window);
    }
  }

  const runs: { window: Window; original: Window }[][] = [];
  for (const window of added) {
    const original = originals.get(window.text) ?? window;
    if (overlap(window, original)) continue;
    if (!overlap(window, runs.at(-1)?.at(-1)?.window)) runs.push([]);
    runs.at(-1)?.push({ window, original });
  }
  return runs.flatMap((run) => {
    const anchor = run.find(({ window }) => isMostlyCode(window));
    if (!anchor) return [];
    // A run may be pieced together from several places; the one shown is that of its first code.
    const offset = anchor.original.index - anchor.window.index;
    const source = run.filter(({ window, original }) =>
      original.file === anchor.original.file && original.index - window.index === offset
    );
    return [{
      ...placeOf(run.map(({ window }) => window)),
      also: placeOf(source.map(({ original }) => original)),
    }];
  });
}

/** Counts stand in for a diff, which would take moved code for new. */
async function addedWindows({ before, after, paths, formerPath }: Change): Promise<Window[]> {
  const growth = new Map<string, number>();
  const tally = (windows: Window[], step: number): void =>
    windows.forEach(({ text }) => growth.set(text, (growth.get(text) ?? 0) + step));

  const oldLines = new Map<string, CodeLine[]>();
  for await (const [file, text] of before.listing.texts(paths.filter((path) => before.files.has(path)))) {
    const lines = codeLines(text);
    oldLines.set(file, lines);
    tally(windowsOf(file, lines), -1);
  }
  const candidates: Window[][] = [];
  for await (const [file, text] of after.listing.texts(paths.filter((path) => after.files.has(path)))) {
    const lines = codeLines(text);
    const windows = windowsOf(file, lines);
    tally(windows, 1);
    const [then, now] = [oldLines.get(formerPath(file)) ?? [], lines].map((all) =>
      Map.groupBy(all, (it) => it.text)
    );
    const isAdded = ({ text }: CodeLine): boolean =>
      (now?.get(text)?.length ?? 0) > (then?.get(text)?.length ?? 0) || !isCode(text);
    candidates.push(windows.filter((window) => window.lines.every(isAdded)));
  }
  // Of several copies, only as many are new as the change has gained.
  return candidates.flat().reverse().filter(({ text }) => {
    const gained = growth.get(text) ?? 0;
    growth.set(text, gained - 1);
    return gained > 0;
  }).reverse();
}

function windowsOf(
  file: string,
  all: CodeLine[],
  mayStart: (text: string) => boolean = () => true,
): Window[] {
  return all.flatMap(({ text }, index) => {
    if (index + RUN_LENGTH > all.length || !mayStart(text)) return [];
    const lines = all.slice(index, index + RUN_LENGTH);
    return [{ file, index, lines, text: lines.map((line) => line.text).join("\n") }];
  });
}

function isCode(text: string): boolean {
  return !NOT_CODE.some((pattern) => pattern.test(text));
}

function isMostlyCode({ lines }: Window): boolean {
  return lines.filter(({ text }) => isCode(text)).length >= LEAST_CODE;
}

function overlap(a: Window, b: Window | undefined): boolean {
  return a.file === b?.file && Math.abs(a.index - b.index) < RUN_LENGTH;
}

function placeOf(run: Window[]): Place {
  const [first, last] = [run[0], run.at(-1)];
  return {
    file: first?.file ?? "",
    line: first?.lines[0]?.number ?? 0,
    end_line: last?.lines.at(-1)?.number ?? 0,
  };
}
