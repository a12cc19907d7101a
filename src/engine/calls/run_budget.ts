// The dollars that one run may spend: `--max-cost`.

export interface Share {
  dollars: number;
  /** `exhausted` says that the call was stopped for want of money. */
  settle(cost: number, exhausted: boolean): void;
}

/** The dollars of one run. Each call gets a share that it is stopped at, so calls side by side stay within it. */
export class RunBudget {
  #spent = 0;
  #exhausted = false;
  readonly #shares = new Set<Share>();

  constructor(private readonly limit: number, private readonly parallel: number) {}

  get isEmpty(): boolean {
    return this.#exhausted || this.#spent >= this.limit;
  }

  take(): Share {
    const promised = [...this.#shares].reduce((sum, { dollars }) => sum + dollars, 0);
    const left = this.limit === Infinity ? Infinity : this.limit - this.#spent - promised;
    const share: Share = {
      dollars: Math.max(0, left) / Math.max(1, this.parallel - this.#shares.size),
      settle: (cost, exhausted) => {
        this.#shares.delete(share);
        this.#spent += cost;
        this.#exhausted ||= exhausted;
      },
    };
    this.#shares.add(share);
    return share;
  }
}
