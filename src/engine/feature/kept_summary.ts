// A feature's writer keeps its summary beside the journal, so that a long listing need not fold every journal.
// It is never the truth: it is ignored once anything that it follows from has changed.
import { basename, join } from "node:path";
import { chainFolder } from "../../core/chain.ts";
import type { Config } from "../../core/config.ts";
import { JOURNAL_FILE } from "../../core/documents/journal.ts";
import { sha256 } from "../../core/documents/signature.ts";
import { type Facts, plannedTasks } from "../../core/facts.ts";
import { isCheckoutOf } from "../../exec/git/repository.ts";
import { readText, stampOf, stampOfFolder, writeAtomic } from "../../exec/system/files.ts";
import { VERSION } from "../../exec/system/self.ts";
import { calibrationOf } from "./calibration.ts";
import type { Project } from "./project.ts";
import { type Summary, summaryOf } from "./summary.ts";

interface Kept {
  summary: Summary;
  journal: string;
  /** What an open feature also depends on. Only a plan's forecast is calibrated. */
  open?: { documents: string; config: string; calibration?: number };
}

const FILE = "summary.json";

/** `isCurrent` is asked after the files are stamped, so that a change at any moment voids the summary. */
export async function keepSummary(
  { dir, home, folder }: { dir: string; home: string; folder: string },
  facts: Facts,
  isCurrent: () => Promise<boolean>,
): Promise<void> {
  const { closed, parked, tasks } = facts.progress;
  // Few are at work at once, and those change all the time.
  if (!closed && !parked && tasks.size > 0) return;
  try {
    const kept: Kept = {
      summary: summaryOf(facts, home),
      journal: stampOfJournal(dir),
      open: closed ? undefined : {
        documents: stampOfFolder(folder),
        config: hashOf(facts.config),
        calibration: plannedTasks(facts).length > 0 ? facts.calibration : undefined,
      },
    };
    if (await isCurrent()) writeAtomic(join(dir, FILE), JSON.stringify(kept));
  } catch {
    // The journal has taken its lines, and a listing can do without this.
  }
}

/** Gives the summary in a feature's private folder, if it still holds. */
export function keptSummaries(project: Project): (dir: string) => Summary | undefined {
  const calibration = calibrationOf(project);
  let config: string | undefined;
  return (dir) => {
    try {
      const text = project.team ? undefined : readText(`${dir}/${FILE}`);
      if (!text) return undefined;
      const { summary, summary: { home }, journal, open }: Kept = JSON.parse(text);
      const holds = journal === stampOfJournal(dir) && isCheckoutOf(project.repository, home) && (!open ||
        open.config === (config ??= hashOf(project.config)) &&
          (open.calibration ?? calibration) === calibration &&
          open.documents === stampOfFolder(join(home, chainFolder(summary.status.id))));
      return holds ? summary : undefined;
    } catch {
      // A damaged one counts as none.
      return undefined;
    }
  };
}

function stampOfJournal(dir: string): string {
  return `${VERSION} ${basename(dir)} ${stampOf(`${dir}/${JOURNAL_FILE}`)}`;
}

function hashOf(config: Config): string {
  return sha256(JSON.stringify(config));
}
