// Where the blind tester stands: what it has written, what of that is in the tree, and whether it is asked again.
import type { Entry, EntryOf, EventOf, TesterFiles } from "./events.ts";
import { HOST } from "./roles.ts";

export interface TesterProgress {
  written?: EntryOf<"tests_written">;
  joined: TesterFiles;
  /** Why it has to write its tests again. */
  redo?: string;
  /** It has been sent back once. */
  wasSentBack?: boolean;
  /** Its files have been tried, and so may have been shown to a reviewer or put in the checkout. */
  wasTried?: boolean;
  /** A developer has worked since, who may have seen them. */
  wasSeen?: boolean;
}

export const NO_TESTS: TesterFiles = { files: [], proofs: [] };

export function followTester(tester: TesterProgress, entry: Entry): void {
  const { written, joined } = tester;
  if (entry.type === "tests_written") Object.assign(tester, { written: entry, redo: undefined });
  if (entry.type === "tests_joined") tester.joined = entry;
  if (!written) return;
  if (entry.type === "checked" && entry.proofs?.some(({ by }) => by === "tester")) tester.wasTried = true;
  // A host remembers, as the developer, all that it has seen in another role.
  const isHostsRepair = entry.type === "call_started" && entry.role === "developer" &&
    entry.provider === HOST;
  if (isHostsRepair && tester.wasTried) tester.wasSeen = true;
  if (entry.type === "tests_refused" && entry.dropped) {
    tester.written = { ...written, ...without(written, entry.files) };
  } else if (entry.type === "tests_refused") Object.assign(tester, { redo: entry.reason, wasSentBack: true });
  // Only what was committed has outlived the feature's snapshots.
  if (entry.type === "reopened") tester.written = { ...written, files: joined.files, proofs: joined.proofs };
  if (entry.type === "revised" && written.isolated) {
    Object.assign(tester, { redo: `A person has since asked for this: ${entry.text}`, wasSentBack: false });
  }
}

/** Less these files, and the proofs that name one. With no proof left, no helper is either. */
export function without({ files, proofs }: TesterFiles, paths: readonly string[]): TesterFiles {
  const kept = proofs.filter(({ tests }) => !tests.some((path) => paths.includes(path)));
  const isUsed = (path: string): boolean =>
    kept.some(({ tests }) => tests.includes(path)) ||
    kept.length > 0 && !proofs.some(({ tests }) => tests.includes(path));
  return { files: files.filter(({ path }) => isUsed(path)), proofs: kept };
}

/** The tester is sent back once, if it has a clone of its own to go back to. */
export function refusalOfTests(
  { written, wasSentBack }: TesterProgress,
  files: string[],
  reason: string,
): EventOf<"tests_refused"> {
  return { type: "tests_refused", files, reason, dropped: wasSentBack === true || !written?.isolated };
}
