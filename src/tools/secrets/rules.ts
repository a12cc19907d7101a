// Finds secrets by their shape: secretlint's recommended rules, and a few shapes that belong to no vendor.
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** A `vendor`'s shape is that of a real key. Any other may as well be a made-up value. */
export type Span = [start: number, end: number, shape?: "vendor"];

// It keeps a record of every scan for as long as the process lives.
secretLintProfiler.setEnabled(false);

// The one filter would let a `secretlint-disable` in the text turn redaction off.
const SCANNERS = rules.filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }));

/** The first group of each is the secret. A digit tells a value from prose or code. */
const GENERIC = [
  /\b(?:bearer|authorization\\?["']?: ?\\?["']?(?:basic|token)) (?=[a-z._-]{0,99}\d)([\w.~+/=-]{16,4096})/dgi,
  /(?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key)\\?["']? ?[:=] ?\\?["']?(?=[^\s"'\\]{0,99}\d)([\w.~+/=@#%!*-]{8,4096})(?![\w(])/dgi,
  /:\/\/[^\s:/@]{0,256}:([^\s/@]{3,256})@/dg,
  /\b(eyJ[\w-]{8,1024}\.eyJ[\w-]{8,8192}\.[\w-]{8,1024})/dg,
  // A key whose end was cut off, as in an excerpt.
  /PRIVATE KEY(?: BLOCK)?-----((?:\s{1,80}[A-Za-z\d+/=]{16,80}){1,120})/dg,
  // Any other that was cut short to fit a line.
  /(?<![\w+=-])(?=[\w+=-]{0,99}\d)([\w+=-]{12,256})…/dg,
];

/** Colour codes and JSON's escapes end in a letter, which hides the start of a token from the rules. */
// deno-lint-ignore no-control-regex
const ESCAPES = /(?:\x1b|\\u001b)\[[\d;]{0,20}m|\\{1,2}[nrt]/g;

export async function findByShape(text: string): Promise<Span[]> {
  const blanked = text.replace(ESCAPES, (escape) => " ".repeat(escape.length));
  const { messages } = await lintSource({
    source: { content: blanked, filePath: "text", contentType: "text" },
    options: { config: { rules: SCANNERS }, noPhysicFilePath: true },
  });
  return [
    ...messages.map(({ range, data, ruleId }): Span => {
      const [start, end] = spanOf(blanked, range, Object.values(data ?? {}));
      return /basicauth|connection-string/.test(ruleId) ? [start, end] : [start, end, "vendor"];
    }),
    ...GENERIC.flatMap((shape) =>
      [...blanked.matchAll(shape)].flatMap(({ indices }) => indices?.slice(1) ?? [])
    )
      .filter((span) => span !== undefined),
  ];
}

/** Some rules give a range that has the secret's length but starts at its label. What they quote is exact. */
function spanOf(text: string, [start, end]: readonly [number, number], quoted: unknown[]): Span {
  for (const secret of quoted) {
    if (typeof secret !== "string" || secret.length !== end - start) continue;
    const at = text.indexOf(secret, start);
    if (at >= 0) return [at, at + secret.length];
  }
  return [start, end];
}
