// Takes secrets out of text that is about to be kept, committed or exported.
// Pass `knownSecrets(project)` wherever there is a project, so that its `workspace.copy` files count too.
import { MASK } from "../../core/evidence.ts";
import { memoize } from "../../core/memoize.ts";
import { knownSecrets, LONGEST_SECRET, SHORTEST_SECRET } from "./known_secrets.ts";
import type { Span } from "./rules.ts";

export { MASK };

const LONGEST_LABEL = 512;
const WINDOW = 4 * LONGEST_SECRET;
/** Plain words, a hash or a time. Most of a journal's strings are, and the rules are slow to load and to run. */
const SHAPELESS = /^(?:(?:[a-zA-Z_.,-]{1,19}(?:\s+|$))*|[\da-f]+|[\dT:.Z-]+)$/;

/** What readers of a journal or a trace match on. A password that happens to be "developer" must not break it. */
const IDENTIFIERS = new Set([
  ...["type", "role", "source", "status", "severity", "terminal", "track", "failure_class", "provider"],
  ...["id", "feature", "task", "call", "order", "from", "to", "at"],
  ...["commit", "tree", "changeset", "accepted", "digest", "plan_hash", "plan_sha256"],
]);

export async function redact(text: string, secrets: readonly string[] = knownSecrets()): Promise<string> {
  const redactor = new Redactor(secrets);
  return await redactor.write(text) + await redactor.end();
}

/** A copy of a JSON value with every string redacted. Keys, hashes and ids stay as they are. */
export function redactDeep<T>(value: T, secrets: readonly string[] = knownSecrets()): Promise<T> {
  // A journal says the same things many times over.
  const identifier = memoize((text: string) => redact(text, []));
  const prose = memoize((text: string) => redact(text, secrets));
  return mapTexts(value, (text, key) => IDENTIFIERS.has(key) ? identifier(text) : prose(text));
}

/** A copy of a JSON value with each string changed. `key` is that of the string, or of the list that it is in. */
export async function mapTexts<T>(
  value: T,
  change: (text: string, key: string) => string | Promise<string>,
): Promise<T> {
  async function visit(node: unknown, key: string): Promise<unknown> {
    if (typeof node === "string") return await change(node, key);
    if (typeof node !== "object" || node === null) return node;
    const entries: [string, unknown][] = [];
    for (const [name, child] of Object.entries(node)) {
      entries.push([name, await visit(child, Array.isArray(node) ? key : name)]);
    }
    return Array.isArray(node) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
  }
  return await visit(value, "") as T;
}

/** Redacts text that comes in chunks, by holding back as much as the longest secret. Await each call in turn. */
export class Redactor {
  #held = "";
  /** How much of `#held` was released already, and stays only because it may be the label of what follows. */
  #released = 0;

  constructor(private readonly secrets: readonly string[]) {}

  /** Returns the text that is now known to be safe. */
  async write(chunk: string): Promise<string> {
    this.#held += chunk;
    let safe = "";
    while (this.#held.length >= WINDOW) safe += await this.#release(WINDOW - LONGEST_SECRET);
    return safe;
  }

  end(): Promise<string> {
    return this.#release(this.#held.length);
  }

  /** Lets go of all before `cut`, and of the rest of any secret that starts there. */
  async #release(cut: number): Promise<string> {
    const text = this.#held.slice(0, WINDOW);
    let safe = "";
    let done = this.#released;
    for (const [start, end] of await findSecrets(text, this.secrets)) {
      if (start >= Math.max(cut, done)) break;
      if (start >= done) safe += text.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    const upTo = Math.max(cut, done);
    this.#released = Math.min(upTo, LONGEST_LABEL);
    this.#held = this.#held.slice(upTo - this.#released);
    return safe + text.slice(done, upTo);
  }
}

/** In the order of their starts. They may overlap. */
async function findSecrets(text: string, secrets: readonly string[]): Promise<Span[]> {
  if (text.length < SHORTEST_SECRET) return [];
  const spans = SHAPELESS.test(text) ? [] : await (await import("./rules.ts")).findByShape(text);
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      spans.push([at, at + secret.length]);
    }
  }
  return spans.sort(([a], [b]) => a - b);
}
