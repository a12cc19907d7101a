// Fuzzing by damage to good samples, which gets further into a parser than random text does.
import * as fc from "fast-check";
import { HarnessError } from "../../src/core/error.ts";

const AWKWARD = [..."\0\r\n\t\uFEFF\uD800\u2028\"'`\\{}[]()<>#$*|;:,=-", "```", "null", "1e999", "__proto__"];

const edit = fc.record({
  kind: fc.constantFrom("cut", "drop", "repeat", "insert"),
  at: fc.noBias(fc.nat(1_000_000)),
  length: fc.integer({ min: 1, max: 20 }),
  text: fc.oneof({ arbitrary: fc.constantFrom(...AWKWARD), weight: 4 }, fc.string({ unit: "binary" })),
});

/** One of the samples, cut short or with pieces dropped, repeated or put in. */
export function damaged(...samples: string[]): fc.Arbitrary<string> {
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) =>
      edits.reduce((whole, { kind, at, length, text }) => {
        const [head, tail] = [whole.slice(0, at % (whole.length + 1)), whole.slice(at % (whole.length + 1))];
        if (kind === "cut") return head;
        if (kind === "drop") return head + tail.slice(length);
        return head + (kind === "repeat" ? tail.slice(0, length).repeat(length) : text) + tail;
      }, sample)
    );
}

/** Long runs of one fragment, on which a parser that recurses overflows its stack. */
const RUNS = ["[", '{"a":', "(", " ", "\n", "`", "- "].map((fragment) => `${fragment.repeat(20_000)}x`);

/** `parse` may refuse with a HarnessError, and may throw nothing else. `check` sees each result. */
export async function fuzz<T>(
  samples: string[],
  parse: (text: string) => T | Promise<T>,
  check: (result: T, text: string) => void = () => {},
): Promise<void> {
  for (const sample of samples) check(await parse(sample), sample);
  const survives = async (text: string): Promise<void> => {
    try {
      check(await parse(text), text);
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
    }
  };
  for (const run of RUNS) await survives(run);
  await fc.assert(fc.asyncProperty(damaged(...samples), survives), { seed: 1, numRuns: 500 });
}
