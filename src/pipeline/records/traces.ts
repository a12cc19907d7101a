// Reads features as traces.
import { join } from "node:path";
import { Journal, JOURNAL_FILE, stamp } from "../../artifacts/journal.ts";
import { HarnessError } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { readText } from "../../system/files.ts";
import type { Trace } from "../../telemetry/span.ts";
import { traceOf } from "../../telemetry/trace.ts";
import { featureIds, readFacts } from "../catalog.ts";
import { factsFrom, Feature } from "../feature.ts";
import type { Project } from "../project.ts";

export interface Traced {
  trace: Trace;
  facts: Facts;
  entries: Entry[];
}

/** The trace of the feature with this id, or else those of the client session with this id. */
export async function findTraces(project: Project, id: string): Promise<Trace[]> {
  const known = featureIds(project);
  const mention = `"session":${JSON.stringify(id)}`;
  const inSession = isFeatureId(id) && known.includes(id)
    ? []
    : known.filter((each) => readText(journalOf(new Feature(project, each)))?.includes(mention));
  const ids = inSession.length > 0 ? inSession : [id];
  return await Promise.all(ids.map(async (each) => (await readTrace(project, each)).trace));
}

export async function readTrace(project: Project, id: string): Promise<Traced> {
  const facts = await readFacts(project, id);
  return traceFrom(new Feature(project, id), facts);
}

export function traceFrom(feature: Feature, { id, chain }: Facts): Traced {
  const isIdle = !feature.exists || !feature.isLeased;
  const entries = new Journal(journalOf(feature)).readNew();
  const last = entries.at(-1);
  if (!last) {
    throw new HarnessError("refusal", `Feature ${id} has no trace, since this program has not run it`, {
      hint: `See: agent-harness status ${id}`,
    });
  }
  // The journal in a commit stops just short of that commit.
  if (!feature.exists) {
    entries.push(...stamp([{ type: "committed", commit: null }]).map((it) => ({ ...it, at: last.at })));
  }
  // From these very entries, since the journal may have grown after the facts were read.
  const facts = factsFrom(feature.project, id, entries, chain);
  return { trace: traceOf(facts, entries, isIdle && facts.progress.closed !== undefined), facts, entries };
}

function journalOf(feature: Feature): string {
  return feature.exists ? feature.journalPath : join(feature.folder, JOURNAL_FILE);
}
