// A landing with the agents that its repairs need.
import { narrate } from "../../views/narration.ts";
import { awaitLease } from "../feature/lease.ts";
import type { Project } from "../feature/project.ts";
import { land as landFeatures, type Landings, type LandOptions } from "../landing/land.ts";
import { undoLanding as undo } from "../landing/undo.ts";
import { runQueue } from "./running.ts";

export function land(
  project: Project,
  wanted: string[] | "all",
  options: Omit<LandOptions, "repair"> & {
    /** By default a feature that does not fit is repaired. */ repair?: boolean;
    by?: string;
  },
): Promise<Landings> {
  const { signal, onProgress } = options;
  const repair = async (id: string): Promise<void> => {
    const { result } = await runQueue(project, {
      only: id,
      signal,
      onNotice: onProgress,
      onEntry(entry, facts) {
        const line = narrate(entry, facts);
        if (line) onProgress?.(`${id}  ${line}`);
      },
    });
    for (const { message, hint } of result.errors) onProgress?.([message, hint].filter(Boolean).join(". "));
    // A loop beside this one may have taken it first.
    await using _lease = await awaitLease(project, id, signal);
  };
  return landFeatures({ ...project, user: options.by }, wanted, {
    ...options,
    repair: options.repair === false ? undefined : repair,
  });
}

export function undoLanding(
  project: Project,
  id: string,
  options: Parameters<typeof undo>[2] & { by?: string },
): ReturnType<typeof undo> {
  return undo({ ...project, user: options.by }, id, options);
}
