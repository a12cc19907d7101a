// Adds a release to a changelog in its own style, and takes one out again.
import semver from "semver";
import {
  advance,
  type Changelog,
  LINK,
  readChangelog,
  type Release,
  retitled,
  titleLike,
} from "./changelog_layout.ts";
import type { Level } from "./impact.ts";

export interface Entry {
  version: string;
  level: Level;
  /** YYYY-MM-DD. */
  date: string;
  summary: string;
  dependencies: string[];
}

const BULLET = /^ {0,3}[-*+] +/;
const SUBHEADING = /^#{2,6} /;
const CATEGORY = /^(#{2,6}) (?:Added|Changed|Deprecated|Removed|Fixed|Security)\s*$/;
const CONVENTIONAL = /^(#{2,6}) (?:Features|Bug Fixes)\s*$/;
const CATEGORIES = { major: "Changed", minor: "Added", patch: "Fixed", dependencies: "Changed" };
const CONVENTIONALS = {
  major: "Breaking Changes",
  minor: "Features",
  patch: "Bug Fixes",
  dependencies: "Dependencies",
};

const isBlank = (line: string): boolean => line.trim() === "";

export function latestRelease({ releases }: Changelog): Release & { version: string } | undefined {
  const numbered = releases.flatMap(({ version, ...rest }) =>
    semver.valid(version) && version ? [{ ...rest, version }] : []
  );
  const [first, last] = [numbered[0], numbered.at(-1)];
  return first && last && semver.lt(first.version, last.version) ? last : first;
}

/** Changes listed as unreleased become part of the release, since it holds them. */
export function addRelease(file: string, text: string, entry: Entry): string {
  const log = readChangelog(file, text);
  const latest = latestRelease(log);
  const unreleased = log.releases.find(({ version }) => version === undefined);
  const lines = withLinks(log, latest?.version, entry.version);

  // Someone has begun this release's notes already.
  const begun = log.releases.find(({ version }) => version === entry.version);
  if (begun) {
    const body = log.lines.slice(begun.body, begun.end);
    return log.write(log.lines.toSpliced(begun.body, body.length, ...withNotes(log, body, entry)));
  }
  const heading = headingFor(log, entry, unreleased);
  const gap = latest && !isBlank(lines[latest.body] ?? "") ? [] : [""];
  if (unreleased) {
    const pending = lines.slice(unreleased.body, unreleased.end);
    const body = withNotes(
      log,
      pending.some((line) => !isBlank(line)) ? pending : [...gap, ...pending],
      entry,
      gap,
    );
    return log.write(lines.toSpliced(unreleased.body, pending.length, "", ...heading, ...body));
  }
  const section = [...heading, ...withNotes(log, gap, entry, gap)];
  const first = log.releases[0];
  if (first && first.start === (latest ?? first).start) {
    return log.write(lines.toSpliced(first.start, 0, ...section, ""));
  }
  const firstSection = latest ? -1 : lines.findIndex((line) => line.startsWith("## "));
  if (firstSection >= 0) return log.write(lines.toSpliced(firstSection, 0, ...section, ""));
  return log.write(lines.toSpliced(log.end, 0, ...log.end > 0 ? [""] : [], ...section));
}

function headingFor(log: Changelog, { version, date }: Entry, unreleased: Release | undefined): string[] {
  const latest = latestRelease(log);
  if (latest) {
    return retitled(log, latest, titleLike(log.lines[latest.start] ?? "", latest.version, version, date));
  }
  if (!unreleased) return [`## ${version} - ${date}`];
  const model = log.lines[unreleased.start] ?? "";
  const title = `${/^#* ?/.exec(model)?.[0]}${model.includes("[") ? `[${version}]` : version} - ${date}`;
  return retitled(log, unreleased, title);
}

/** `body` with the entry's bullets, each under its category if the changelog has categories. */
function withNotes(log: Changelog, body: string[], entry: Entry, gap: string[] = []): string[] {
  const released = log.lines.slice(log.releases[0]?.start ?? 0);
  const bullet = released.map((line) => BULLET.exec(line)?.[0]).find(Boolean) ?? "- ";
  const model = released.findIndex((line) => CATEGORY.test(line) || CONVENTIONAL.test(line));
  const isKeepAChangelog = log.lines.some((line) => line.includes("keepachangelog.com"));
  const hashes = /^#+/.exec(released[model] ?? "")?.[0] ?? (isKeepAChangelog ? "###" : undefined);
  const names = CONVENTIONAL.test(released[model] ?? "") ? CONVENTIONALS : CATEGORIES;
  const spacing = model < 0 || isBlank(released[model + 1] ?? "") ? [""] : [];
  const lines = [...body];
  /** Just after the last text before `limit`, or after the heading's gap. */
  const endOfText = (limit: number): number =>
    lines.slice(0, limit).findLastIndex((line) => !isBlank(line)) + 1 || gap.length;
  function add(category: string, note: string): void {
    const heading = `${hashes} ${category}`;
    const start = lines.findIndex((line) => line.trim() === heading);
    const next = lines.findIndex((line, index) => index > start && SUBHEADING.test(line));
    const end = endOfText(start >= 0 && next >= 0 ? next : lines.length);
    const opening = hashes && start < 0 ? [...end > gap.length ? [""] : [], heading, ...spacing] : [];
    lines.splice(end, 0, ...opening, bullet + note);
  }
  add(names[entry.level], entry.summary);
  for (const note of entry.dependencies) add(names.dependencies, note);
  return lines;
}

/** The lines with a link reference for the new version, if the last one has one. */
function withLinks({ lines }: Changelog, previous: string | undefined, version: string): string[] {
  if (!previous) return lines;
  const pending = lines.find((line) => /^\[unreleased\]:.*HEAD/i.test(line));
  return lines.flatMap((line) => {
    const label = LINK.exec(line)?.[1] ?? "";
    if (/^unreleased$/i.test(label)) return [line.replace(previous, version)];
    if (label.replace(/^v/, "") !== previous) return [line];
    // The first release links to its tag, so the comparison has to be modelled on that of Unreleased.
    const tag = /compare\/(.+?)\.\./.exec(pending ?? "")?.[1]?.replace(previous, version);
    const compared = tag &&
      pending?.replace(LINK, `[${label.replace(previous, version)}]: `).replace("HEAD", tag);
    return [compared || advance(line, previous, version), line];
  });
}

/**
 * `text` without the release that turned `before` into `after`. Notes that others wrote under its heading stay, as
 * unreleased changes.
 */
export function removeRelease(
  file: string,
  text: string,
  version: string,
  before: string,
  after: string,
): string {
  const [log, was, bumped] = [
    readChangelog(file, text),
    readChangelog(file, before),
    readChangelog(file, after),
  ];
  const [old, written] = [new Set(was.lines), new Set(bumped.lines)];
  const isOurs = (line: string): boolean => !old.has(line) && written.has(line);
  const lines = log.lines.map((line) => {
    const label = LINK.exec(line)?.[1];
    return label && isOurs(line) ? was.lines.find((it) => LINK.exec(it)?.[1] === label) : line;
  });
  const write = (next: (string | undefined)[]): string =>
    log.write(next.filter((line) => line !== undefined));
  const release = log.releases.find((it) => it.version === version);
  if (!release) return write(lines);

  const isBegun = was.releases.some((it) => it.version === version);
  const source = was.releases.find((it) => it.version === (isBegun ? version : undefined));
  const adopted = source ? was.lines.slice(source.body, source.end) : [];
  const section = bumped.releases.find((it) => it.version === version);
  const ours = bumped.lines.slice(section?.body ?? 0, section?.end ?? 0).filter((line) =>
    !isBlank(line) && !adopted.includes(line)
  );
  const body = withoutLines(log.lines.slice(release.body, release.end), ours);
  const hasNotes = body.some((line) => !isBlank(line));
  const replace = (start: number, next: string[]): string =>
    write(lines.toSpliced(start, release.end - start, ...next));
  const afterText = log.lines.slice(0, release.start).findLastIndex((line) => !isBlank(line)) + 1;
  const above = log.releases.find((it) => it.end === release.start);

  if (isBegun) return replace(release.body, body);
  if (!hasNotes) return replace(release.end === log.end ? afterText : release.start, []);
  if (above && above.version === undefined) return replace(afterText, body);
  const hashes = /^#+ /.exec(log.lines[release.start] ?? "")?.[0] ?? "";
  return replace(release.start, [...retitled(log, release, `${hashes}Unreleased`), ...body]);
}

/** Drops these bullets, and each of these headings that is left with nothing under it. */
function withoutLines(body: string[], dropped: string[]): string[] {
  const parts: string[][] = [[]];
  for (const line of body) {
    if (SUBHEADING.test(line)) parts.push([line]);
    else if (!dropped.includes(line)) parts.at(-1)?.push(line);
  }
  const kept = parts.filter(([heading = "", ...rest]) => !dropped.includes(heading) || !rest.every(isBlank))
    .flat();
  const textEnd = (lines: string[]): number => lines.findLastIndex((line) => !isBlank(line)) + 1;
  return [...kept.slice(0, textEnd(kept)), ...body.slice(textEnd(body))];
}
