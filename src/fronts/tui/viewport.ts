/** The scroll position of the one pane on a screen that scrolls. */
export class Viewport {
  /** Undefined rests where the pane says, or for a log at its end. */
  #top: number | undefined;
  #shown = { top: 0, last: 0, height: 1, follows: false };

  /** The first line to show. What was shown is the measure for the next scroll. */
  place(total: number, height: number, follows = false, restsAt = 0): number {
    const last = Math.max(0, total - height);
    const top = Math.min(this.#top ?? (follows ? last : restsAt), last);
    this.#shown = { top, last, height, follows };
    return top;
  }

  scroll(lines: number): void {
    const { top, last, follows } = this.#shown;
    this.#shown.top = Math.max(0, Math.min(top + lines, last));
    this.#top = follows && this.#shown.top === last ? undefined : this.#shown.top;
  }

  page(direction: 1 | -1): void {
    this.scroll(direction * Math.max(1, this.#shown.height - 1));
  }

  reset(): void {
    this.#top = undefined;
  }
}
