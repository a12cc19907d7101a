// What an approval signs. Each part has its own hash, so that a lapse can name and show what changed.
import { sha256 as digest } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { type Facts, setupOf, signedChecks } from "../facts.ts";
import { isStrict } from "../strict.ts";
import { compareText, normalizeText } from "../text.ts";

export type SignedParts =
  & Record<
    "discovery" | "plan" | "contracts" | "checks" | "permissions" | "gates",
    string
  >
  & { architecture?: string };

export function signedParts(facts: Pick<Facts, "chain" | "config" | "progress">): SignedParts {
  const { chain: { discovery, architecture, plan, contracts }, config } = facts;
  const setup = setupOf(facts);
  // Stored approvals sign `require_code_bump` as true where the config is silent.
  const { enabled, manifests, require_major_dep_ack, require_code_bump = true, require_dev_history } =
    config.versioning;
  // An answer counts only where it changes a criterion.
  const criteria = (discovery?.criteria ?? []).map(({ id, text }) => `${id}: ${text}`);
  return {
    discovery: [discovery?.body, "", "Criteria in force:", ...criteria].join("\n"),
    ...isStrict(facts.progress) && { architecture: architecture?.text ?? "" },
    plan: plan?.text ?? "",
    contracts: sorted(contracts).map(([name, text]) => `${name}\n${text}`).join("\n"),
    checks: [
      ...[...signedChecks(facts), ...setup ? [setup] : []].map(({ name, command }) => `${name}: ${command}`),
      ...signedChecks(facts).flatMap(({ name, base_url }) =>
        base_url ? [`${name} runs against ${base_url}`] : []
      ),
      ...sorted(config.validators ?? {}).flatMap(([file, text]) => [`validator ${file}:`, text]),
      ...config.rules ? ["rules:", config.rules] : [],
    ].join("\n"),
    permissions: settings({
      ...Object.fromEntries(
        Object.entries(config.roles).flatMap(([role, { allow, network }]) => [
          [`roles.${role}.allow`, allow],
          [`roles.${role}.network`, network],
        ]),
      ),
    }),
    gates: settings({
      retries: Object.fromEntries(sorted(config.retries)),
      circuit_breaker: config.circuit_breaker,
      requirements: config.requirements,
      "gates.commit_requires_integration_review": config.gates.commit_requires_integration_review,
      "gates.commit_requires_version": config.gates.commit_requires_version,
      versioning: { enabled, manifests, require_major_dep_ack, require_code_bump, require_dev_history },
    }),
  };
}

export function signatureOf(parts: SignedParts): Record<string, string> {
  return Object.fromEntries(Object.entries(parts).map(([part, text]) => [part, sha256(text)]));
}

/** Holds across a checkout that changes line ends. */
export function contentHash(text: string): string {
  return sha256(normalizeText(text));
}

/** Not from `node:crypto`, which takes as long to load as Deno does to start. */
export function sha256(content: string | Uint8Array): string {
  return bytesToHex(digest(typeof content === "string" ? new TextEncoder().encode(content) : content));
}

function settings(values: Record<string, unknown>): string {
  return sorted(values).filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join("\n");
}

function sorted<T>(record: Record<string, T>): [string, T][] {
  return Object.entries(record).sort(([a], [b]) => compareText(a, b));
}
