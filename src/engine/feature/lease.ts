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
