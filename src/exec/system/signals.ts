const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;

let isUnderNohup: boolean | undefined;

export interface Interruption extends Disposable {
  signal: AbortSignal;
  /** As a shell would report the signal, once one has come. */
  exitCode?: number;
}

/** The first signal asks for an orderly stop. A second leaves at once, which kills what is still running. */
export function interruption(): Interruption {
  const controller = new AbortController();
  const listeners = new DisposableStack();
  const state: Interruption = { signal: controller.signal, [Symbol.dispose]: () => listeners.dispose() };
  for (const name of Object.keys(EXIT_CODES) as (keyof typeof EXIT_CODES)[]) {
    if (name === "SIGHUP" && (isUnderNohup ??= keepIgnoringHangups())) continue;
    const listener = (): void => {
      if (state.exitCode) Deno.exit(state.exitCode);
      state.exitCode = EXIT_CODES[name];
      controller.abort();
    };
    Deno.addSignalListener(name, listener);
    listeners.defer(() => Deno.removeSignalListener(name, listener));
  }
  return state;
}

/** Deno cannot ask whether they are ignored, but a child inherits that. */
function keepIgnoringHangups(): boolean {
  const { success } = new Deno.Command("/bin/sh", { args: ["-c", "kill -HUP $$"] }).outputSync();
  // Once it listens for any signal, Deno dies of a hangup that has no listener.
  if (success) Deno.addSignalListener("SIGHUP", () => {});
  return success;
}
