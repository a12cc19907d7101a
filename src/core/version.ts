// What the version stage has left to settle.
import type { EntryOf } from "./events.ts";
import type { Facts } from "./facts.ts";

type DependencyChange = EntryOf<"versioned">["changes"][number];

export function isVersioned({ config, progress }: Facts): boolean {
  return config.versioning.enabled && progress.opened.track !== "quick";
}

/** An acknowledgement names this text, so it does not carry over to another version of the same package. */
export function describeChange({ name, from, to }: DependencyChange): string {
  return `${name} ${from === null ? `${to} added` : to === null ? `${from} removed` : `${from} to ${to}`}`;
}

export function unacknowledged({ progress }: Facts, changes = progress.version?.changes ?? []): string[] {
  const acknowledged = progress.acknowledgements.flatMap(({ changes }) => changes);
  return changes.filter(({ severity }) => severity === "major").map(describeChange)
    .filter((change) => !acknowledged.includes(change));
}

export function awaitingAcknowledgement(facts: Facts): string[] {
  return facts.config.versioning.require_major_dep_ack ? unacknowledged(facts) : [];
}

export const NO_BUMP = "versioning.require_code_bump is off";
