// What a feature's commit says of itself: an in-toto statement about its changeset.
import { z } from "zod";
import { bypassesIn } from "./bypasses.ts";
import { DRAFTS } from "./chain.ts";
import type { Entry, EntryOf } from "./events.ts";
import type { Facts } from "./facts.ts";
import { gradesOf } from "./grades.ts";

const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE = "urn:agent-harness:record:v1";

/** The parts that are read back. The request, grades and checks are there for other readers, and follow from these. */
export const statementSchema = z.object({
  _type: z.literal(STATEMENT_TYPE),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({
    feature: z.string(),
    bypasses: z.array(z.object({ kind: z.string(), by: z.string(), at: z.string(), detail: z.string() })),
    documents: z.record(z.string(), z.string()),
    journal: z.array(z.unknown()),
  }),
});

/** What was decided and shown, as against what was spent and how the run went. */
const KEPT: ReadonlySet<Entry["type"]> = new Set([
  "opened",
  "track_chosen",
  "based",
  "signed_off",
  "approved",
  "amended",
  "revised",
  "dismissed",
  "reopened",
  "tests_written",
  "tests_joined",
  "tests_refused",
  "judged",
  "rewritten",
  "versioned",
  "deps_acknowledged",
  "confirmation",
]);

export function statementOf(
  facts: Facts,
  entries: readonly Entry[],
  documents: ReadonlyMap<string, string>,
  seal: EntryOf<"sealed">,
): object {
  const { opened, final, version } = facts.progress;
  const lastChecked = new Map(
    entries.flatMap((entry) => entry.type === "checked" ? [[entry.task, entry]] : []),
  );
  const isKept = (entry: Entry): boolean =>
    KEPT.has(entry.type) || entry.type === "checked" && lastChecked.get(entry.task) === entry;
  return {
    _type: STATEMENT_TYPE,
    subject: [{ name: "changeset", digest: { gitTree: seal.changeset } }],
    predicateType: PREDICATE_TYPE,
    predicate: {
      feature: facts.id,
      request: opened.description,
      impact: version?.level,
      criteria: gradesOf(facts),
      checks: final?.results.map(({ name, command, outcome }) => ({ name, command, outcome })),
      bypasses: bypassesIn(entries),
      documents: Object.fromEntries([...documents].filter(([name]) => name !== DRAFTS.researcher)),
      journal: [...entries.filter(isKept), seal],
    },
  };
}
