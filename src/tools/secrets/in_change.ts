// Finds the secrets that a change adds to files.
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { knownSecrets } from "./known_secrets.ts";

interface Found {
  file: string;
  line: number;
  secret: string;
  what: string;
}

const FILES_AT_ONCE = 200;
const LINES_AT_ONCE = 500;
/** A line without this holds nothing that a shape would find, so most changes never load the rules. */
const WORTH_SCANNING = /(?<![\w+/=-])(?=[a-z_+/=-]*\d)[\w+/=-]{20}|PRIVATE KEY/i;
const PLACEHOLDER =
  /example|placeholder|change[_-]?(?:me|this)|your[_-]|dummy|fake[_-]|xxxxx|000000|123456|abcdef/i;
/** A setting such as TOKEN_URL or MAX_TOKENS has a secret's name only. */
const PLAIN_SETTING = /^(?:\d+$|https?:\/\/[^@]*$|[~.]?\/|\$\{?\w+\}?$)/;
const FIXTURE = /(?:^|[/_.-])(?:tests?|specs?|fixtures?|testdata|mocks?|examples?|snap)[/_.-]/i;

/** One finding a file. A secret that `from` has anywhere is not this change's. `detail` never quotes one. */
export async function secretsIn(
  { project, snapshots }: { project: Parameters<typeof knownSecrets>[0]; snapshots: Snapshots },
  { from, to }: { from: string; to: string },
): Promise<{ file: string; detail: string }[]> {
  const files = (await snapshots.changes(from, to)).filter(({ mode }) => mode.startsWith("100"));
  if (files.length === 0) return [];
  const known = knownSecrets(project).filter((value) =>
    looksRandom(value) || !(PLAIN_SETTING.test(value) || PLACEHOLDER.test(value))
  );
  const found: Found[] = [];
  for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
    const batch = files.slice(start, start + FILES_AT_ONCE);
    const texts = await snapshots.texts(
      batch.flatMap(({ object, previous, added }) => added ? [object] : [object, previous]),
    );
    for (const { path: file, object, previous } of batch) {
      const text = texts.get(object) ?? "";
      const note = (what: string) => (secret: string): void => {
        found.push({ file, line: text.slice(0, text.indexOf(secret)).split("\n").length, secret, what });
      };
      known.filter((secret) => text.includes(secret))
        .forEach(note("a secret from the environment or from a file of workspace.copy"));
      (await shapedSecrets(file, texts.get(previous) ?? "", text)).forEach(note("a key, token or password"));
    }
  }
  if (found.length === 0) return [];

  // Git fails if it finds none.
  const input = found.map(({ secret }) => secret).join("\n");
  const old = await snapshots.git(["grep", "-aohF", "--no-color", "-f", "-", from, "--"], { input })
    .catch(() => "");
  const added = Map.groupBy(found.filter(({ secret }) => !old.includes(secret)), ({ file }) => file);
  return [...added].map(([file, all]) => {
    const lines = [...new Set(all.map(({ line }) => line))].slice(0, 10).join(", ");
    const remedy = "Take it out: read it from the environment, or use a plainly made-up value in a test";
    return { file, detail: `${file} holds ${all[0]?.what} (line ${lines}). ${remedy}` };
  });
}

/** Those in the added lines. One that spans lines is given by its longest. */
async function shapedSecrets(file: string, before: string, text: string): Promise<string[]> {
  if (text.slice(0, 8000).includes("\0")) return [];
  const old = new Set(before.split("\n"));
  const lines = text.split("\n").filter((line) =>
    line.includes("PRIVATE KEY") || (!old.has(line) && WORTH_SCANNING.test(line))
  );
  const secrets: string[] = [];
  for (let start = 0; start < lines.length; start += LINES_AT_ONCE) {
    const { findByShape } = await import("../../tools/secrets/rules.ts");
    const part = lines.slice(start, start + LINES_AT_ONCE).join("\n");
    for (const [from, to, shape] of await findByShape(part)) {
      const secret = part.slice(from, to).split(/\r?\n/).reduce((a, b) => b.length > a.length ? b : a);
      const isLikely = shape === "vendor" || (looksRandom(secret) && !FIXTURE.test(file));
      if (isLikely && !PLACEHOLDER.test(secret)) secrets.push(secret);
    }
  }
  return secrets;
}

/** Whether it has a long run that falls into many more pieces than a name made of words does. */
function looksRandom(text: string): boolean {
  return (text.match(/[a-z\d]{16,}/gi) ?? []).some((run) =>
    /\d/.test(run) && (run.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0) * 3 >= run.length
  );
}
