// A change as the lines that it adds and removes, which stay the same when it is rebased or squashed.
import { sha256 } from "../../core/documents/signature.ts";
import type { Snapshots } from "./snapshots.ts";

/** A release, whose new version number is no part of the change. */
export interface Release {
  previous: string;
  version: string;
}

export const NO_EDITS = sha256("");

/** The hash of the edits to each text file that both trees have, by its path. */
export async function editsBetween(
  snapshots: Snapshots,
  from: string,
  to: string,
  release?: Release,
): Promise<Map<string, string>> {
  const options = ["-r", "-p", "-U0", "--full-index", "--no-renames", "--diff-filter=M"];
  const plain = ["--no-ext-diff", "--no-textconv", "--diff-algorithm=myers", "--no-indent-heuristic"];
  const patch = await snapshots.git(["diff-tree", ...options, ...plain, from, to]);
  const hashes = new Map<string, string>();
  // Not a pattern with ^, which would also match after a carriage return in a file's text.
  for (const file of patch.split("\ndiff --git ")) {
    const [header = "", ...hunks] = `${file}\n`.split(/(?<=\n)@@ [^\n]*\n/);
    const objects = /\nindex (\S+)/.exec(header)?.[1];
    if (objects && hunks.length > 0) hashes.set(objects, sha256(withoutRelease(hunks, release)));
  }
  return new Map((await snapshots.changes(from, to)).flatMap(({ path, previous, object }) => {
    const hash = hashes.get(`${previous}..${object}`);
    return hash ? [[path, hash]] : [];
  }));
}

function withoutRelease(hunks: string[], release?: Release): string {
  return hunks.flatMap((hunk) => {
    const lines = hunk.split("\n").filter((line) => /^[+-]/.test(line));
    if (!release) return lines;
    const bumped = (line: string): string => `+${line.slice(1).replace(release.previous, release.version)}`;
    const old = lines.filter((line) =>
      line[0] === "-" && line.includes(release.previous) && lines.includes(bumped(line))
    );
    return lines.filter((line) => !old.includes(line) && !old.map(bumped).includes(line));
  }).join("\n");
}
