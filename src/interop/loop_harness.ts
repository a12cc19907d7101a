// Reads what loop-engineering-harness left in a feature's folder.
import { join } from "node:path";
import { z } from "zod";
import { INTEGRATION } from "../core/chain.ts";
import { failure, type Verdict } from "../core/verdict.ts";
import { exists, listFolder, readText } from "../exec/system/files.ts";
import { salvageJson } from "../core/documents/json_file.ts";
import { reviewSchema } from "../core/documents/replies.ts";

/** A folder with one of these was worked on by a harness. */
export const LEGACY_FILES = ["approvals.json", "task-graph.json", "divergence.json"] as const;

export interface LegacyRun {
  approved: boolean;
  tokens: number;
  /** In the order of their attempts, with those of the whole change last. */
  reviews: { task: string; attempt: number; verdict: Verdict }[];
}

const divergenceSchema = z.object({ tokens_spent: z.number().nonnegative() }).catch({ tokens_spent: 0 });

export function readLegacyRun(folder: string): LegacyRun {
  const json = (name: string): unknown => salvageJson(readText(join(folder, name)) ?? "");
  const reviews = listFolder(folder).flatMap(({ name }) => {
    const [, task, attempt] = /^review\.(.+)\.(\d+)\.json$/.exec(name) ?? [];
    if (!task) return [];
    // Models wrote these and nothing validated them. As in that tool, whatever is not a pass is a failure.
    const unreadable = failure("mechanical", [{ detail: `The review ${name} could not be read` }]);
    return [{
      task,
      attempt: Number(attempt),
      verdict: reviewSchema.safeParse(json(name)).data ?? unreadable,
    }];
  });
  return {
    approved: exists(join(folder, "approvals.json")),
    tokens: divergenceSchema.parse(json("divergence.json")).tokens_spent,
    reviews: reviews.sort((a, b) =>
      Number(a.task === INTEGRATION) - Number(b.task === INTEGRATION) || a.attempt - b.attempt
    ),
  };
}
