// A feature as a commit may show it. Agents and gates go on reading the feature itself.
import { type Documents, parseChain } from "../../store/documents.ts";
import { sha256 } from "../../core/documents/signature.ts";
import { fitToCommit } from "../../tools/secrets/fit_to_commit.ts";
import { mapTexts } from "../../tools/secrets/redact.ts";
import type { Entry } from "../../core/events.ts";
import { type Facts, plannedTasks } from "../../core/facts.ts";
import { factsFrom, type Feature } from "./feature.ts";

export interface Committable {
  facts: Facts;
  entries: readonly Entry[];
  documents: Documents;
}

/** Whatever is committed is worded from this, since a secret that was wrapped or cut short is hard to find. */
export async function committable(feature: Feature): Promise<Committable> {
  const { id, project } = feature;
  const [own, originals] = [feature.facts(), feature.documents()];
  const fit = await fitToCommit(
    project,
    { entries: feature.entries(), documents: [...originals] },
    [id, ...plannedTasks(own).map((task) => task.id)],
  );
  const documents = new Map(fit.documents);
  const chain = parseChain(documents);
  const { signature } = factsFrom(project, id, fit.entries, chain);

  // The hash of a document as it stands becomes that of its redacted copy. An approval of any other text stays void.
  const hashes = new Map([
    ...Object.entries(own.signature).map(([part, hash]) => [hash, signature[part]] as const),
    ...[...originals.values()].map((text, index) =>
      [sha256(text), sha256(fit.documents[index]?.[1] ?? "")] as const
    ),
  ]);
  const entries = await mapTexts(fit.entries, (text) => hashes.get(text) ?? text);
  return { facts: factsFrom(project, id, entries, chain), entries, documents };
}
