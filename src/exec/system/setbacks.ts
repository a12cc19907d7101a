// Jobs that have failed. Each waits twice as long after every failure in a row, and each cause is told once.

export class Setbacks {
  readonly #all = new Map<string, { until: number; delay: number; message: string }>();

  constructor(private readonly longestMs: number) {}

  /** `delay` is how long the job now waits, which is `firstMs` at the least. */
  add(job: string, message: string, firstMs: number): { delay: number; isNews: boolean } {
    const known = this.#all.get(job);
    const last = known && Date.now() < known.until + Math.max(firstMs, this.longestMs) ? known : undefined;
    const delay = Math.max(firstMs, Math.min(2 * (last?.delay ?? 0), this.longestMs));
    this.#all.set(job, { until: Date.now() + delay, delay, message });
    return { delay, isNews: last?.message !== message };
  }

  holds(job: string): boolean {
    return Date.now() < (this.#all.get(job)?.until ?? 0);
  }

  causeOf(job: string): string | undefined {
    return this.#all.get(job)?.message;
  }

  /** Says whether there was one. */
  delete(job: string): boolean {
    return this.#all.delete(job);
  }

  clear(): void {
    this.#all.clear();
  }
}
