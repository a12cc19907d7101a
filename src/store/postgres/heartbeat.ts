// Signs of life, for what others would otherwise take over.

/** So many beats may fail before a lease runs out. */
export const BEATS_PER_LEASE = 4;

/** Calls `beat` every `ms`, never two at once. One that fails is made up for by the next. */
export function repeat(beat: () => Promise<unknown>, ms: number): AsyncDisposable {
  let running: Promise<unknown> | undefined;
  const timer = setInterval(() => running ??= beat().catch(() => {}).finally(() => running = undefined), ms);
  return {
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      await running;
    },
  };
}
