// One of a few options, which a key steps through.
import type { Track } from "../../core/stages/tracks.ts";
import { accent, faint, joined, type Line, wrap } from "../../views/text/lines.ts";

export class Choice<Option extends string = string> {
  #turns = 0;

  /** The first option is the default. */
  constructor(
    readonly name: string,
    private readonly offered: readonly [Option, ...Option[]],
    private readonly meanings: Partial<Record<Option, string>>,
  ) {}

  get value(): Option {
    return this.offered[this.#turns % this.offered.length] ?? this.offered[0];
  }

  next(): void {
    this.#turns++;
  }

  lines(width: number): Line[] {
    const options = this.offered.map((each) => [each === this.value ? accent(`● ${each}`) : `○ ${each}`]);
    const meaning = this.meanings[this.value];
    return [
      [faint(`${this.name.padEnd(6)}  `), ...joined(options, "  ")],
      ...meaning ? wrap(faint(meaning), width) : [],
    ];
  }
}

const TRACK_MEANINGS: Record<Track, string> = {
  standard: "A plan for you to approve, then checked and reviewed tasks.",
  strict: "Adds an architecture proposal, a security review and your final confirmation.",
  quick: "One task with no plan to approve. It may change any file, and must pass the project's checks.",
};

export function trackChoice<Offered extends Track>(
  offered: readonly [Offered, ...Offered[]],
): Choice<Offered> {
  return new Choice("Track", offered, TRACK_MEANINGS);
}
