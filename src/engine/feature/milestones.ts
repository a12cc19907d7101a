// Snapshots of the chain at each milestone, so that how a feature's documents evolved can be audited.
import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { join } from "node:path";
import { filesUnder } from "../../store/documents.ts";
import { isVersioned } from "../../core/version.ts";
import type { Feature } from "./feature.ts";

const TRACKED =
  /^(?:discovery\.md|architecture\.md|plan\.md|task-graph\.json|approvals\.json|contracts\/|review\.|security\.)/;

/** For the pipeline's own milestones, which a project may switch off. */
export async function markMilestone(feature: Feature, name: string): Promise<void> {
  const facts = feature.facts();
  if (isVersioned(facts) && facts.config.versioning.require_dev_history) await snapshotHistory(feature, name);
}

export async function snapshotHistory(feature: Feature, name: string): Promise<void> {
  const hash = (file: string): string =>
    `sha1:${bytesToHex(sha1(Deno.readFileSync(join(feature.folder, file)))).slice(0, 16)}`;
  await feature.update(() => {
    const files = filesUnder(feature.folder).filter((file) => TRACKED.test(file));
    return [{
      type: "milestone",
      name,
      artifacts: Object.fromEntries(files.map((file) => [file, hash(file)])),
    }];
  });
}
