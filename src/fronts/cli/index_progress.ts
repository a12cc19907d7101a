import { formatNumber, plural } from "../../core/text.ts";
import type { OnProgress } from "../../tools/graph/sources.ts";
import { notice } from "../../exec/system/output.ts";

/** Fewer files than this are parsed before anyone would wonder. */
const WORTH_SHOWING = 200;

/** Reports each tenth of a long indexing run on a line of its own, which suits a log as well as a terminal. */
export function indexProgress(): OnProgress {
  let shown = -1;
  return (done, total) => {
    const tenth = Math.floor(10 * done / total);
    if (total < WORTH_SHOWING || tenth === shown) return;
    shown = tenth;
    notice(`Indexing: ${formatNumber(done)} of ${plural(total, "file")}`);
  };
}
