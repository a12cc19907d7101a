// The dollars that one run may spend: `--max-cost`.

/** What is left of it goes back when it is disposed of, also if its call throws. */
export interface Share extends Disposable {
  dollars: number;
  /** `dollars`, less its part of what other loops have spent since it was taken. They had no share of their own here. */
  left(): number;
  /** `exhausted` says that the call was stopped for want of money. */
  settle(cost: number, exhausted: boolean): void;
}

/** The dollars of one run. Each call gets a share that it is stopped at, so calls side by side stay within it. */
export class RunBudget {
  /** What counts against the limit besides this run's calls: under `--watch`, the rest of the last 24 hours. */
  spentElsewhere = 0;
  #spent = 0;
  #exhausted = false;
  readonly #shares = new Set<Share>();

  constructor(private readonly limit: number, private readonly parallel: number) {}

  get isEmpty(): boolean {
    return this.#exhausted || this.#left <= 0;
  }

  get #left(): number {
    return this.limit - this.#spent - this.spentElsewhere;
  }

  take(): Share {
    const promised = [...this.#shares].reduce((sum, { dollars }) => sum + dollars, 0);
    const left = this.limit === Infinity ? Infinity : this.#left - promised;
    const [elsewhere, whole] = [this.spentElsewhere, this.#left];
    const share: Share = {
      left: () => whole > 0 ? share.dollars * Math.min(1, 1 - (this.spentElsewhere - elsewhere) / whole) : 0,
      dollars: Math.max(0, left) / Math.max(1, this.parallel - this.#shares.size),
      settle: (cost, exhausted) => {
        this.#shares.delete(share);
        this.#spent += cost;
        this.#exhausted ||= exhausted;
      },
      [Symbol.dispose]: () => void this.#shares.delete(share),
    };
    this.#shares.add(share);
    return share;
  }
}
