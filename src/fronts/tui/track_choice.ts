// The choice of a track, made just before a feature is queued.
import type { Track } from "../../core/stages/tracks.ts";
import { accent, faint, joined, type Line, wrap } from "../../views/text/lines.ts";

const MEANINGS: Record<Track, string> = {
  standard: "A plan for you to approve, then checked and reviewed tasks.",
  strict: "Adds an architecture proposal, a security review and your final confirmation.",
  quick: "One task with no plan to approve. It may change any file, and must pass the project's checks.",
};

export class TrackChoice<Offered extends Track = Track> {
  #turns = 0;

  constructor(private readonly offered: readonly [Offered, ...Offered[]]) {}

  get track(): Offered {
    return this.offered[this.#turns % this.offered.length] ?? this.offered[0];
  }

  next(): void {
    this.#turns++;
  }

  lines(width: number): Line[] {
    const options = this.offered.map((track) => [track === this.track ? accent(`● ${track}`) : `○ ${track}`]);
    return [[faint("Track  "), ...joined(options, "  ")], ...wrap(faint(MEANINGS[this.track]), width)];
  }
}
