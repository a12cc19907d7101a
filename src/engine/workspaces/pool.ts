// Lends private clones to steps, one each. They last as long as the pool does.
import { claimSlot } from "../../exec/workspaces/slots.ts";
import type { Checkout } from "./checkout.ts";
import { Clone, type Use } from "./clone.ts";
import type { Owner } from "./workspace.ts";

export class ClonePool implements Disposable {
  readonly #slots = new DisposableStack();
  readonly #free: Clone[] = [];

  /** A developer's clone is never lent for anything else, so no evidence is made where one has worked. */
  borrow(owner: Owner, use: Use): Clone {
    const kindOf = ({ task, isTester }: Use): string =>
      isTester ? "tester" : task === undefined ? "clean" : "developer";
    const alike = this.#free.filter((clone) => kindOf(clone.use) === kindOf(use));
    const clone = alike.find((clone) => clone.owner === owner) ?? alike[0] ?? this.#newClone(owner, use);
    if (alike.includes(clone)) this.#free.splice(this.#free.indexOf(clone), 1);
    return clone.lend(owner, use);
  }

  [Symbol.dispose](): void {
    this.#slots.dispose();
  }

  #newClone(owner: Owner, use: Use): Clone {
    const slot = this.#slots.use(claimSlot(owner.project.repository, owner.project.config));
    return new Clone(slot, owner, use, (clone) => this.#free.push(clone));
  }
}

/** Where a step finds its files. */
export interface Workspaces {
  clones: ClonePool;
  /** Set where the feature is worked in the user's own checkout. */
  checkout?: Checkout;
  signal: AbortSignal;
}
