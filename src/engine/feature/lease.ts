import { LANDING_LEASE } from "../../store/store.ts";
import type { Project } from "./project.ts";

const POLL_MS = 100;

/** Waits for whoever holds it. */
export async function awaitLease(
  { store }: Project,
  name: string,
  signal?: AbortSignal,
): Promise<AsyncDisposable> {
  while (true) {
    const lease = await store.lease(name);
    if (lease) return lease;
    signal?.throwIfAborted();
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Waits for the sole right to land. Once another machine has taken it, `project` can neither append nor push. */
export async function awaitLandingTurn(
  project: Project,
  signal: AbortSignal,
): Promise<AsyncDisposable & { project: Project }> {
  await using turn = new AsyncDisposableStack();
  turn.use(await awaitLease(project, LANDING_LEASE, signal));
  await project.team?.branches.takeTurn();
  const store = project.team?.store.under(LANDING_LEASE) ?? project.store;
  return Object.assign(turn.move(), { project: { ...project, store } });
}
