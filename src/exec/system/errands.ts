// Short jobs that nothing waits for, except the program's exit.

let last: Promise<void> = Promise.resolve();

/** Runs `job` after those before it. It has to end by itself, and must not throw. */
export function runErrand(job: () => Promise<void>): void {
  last = last.then(job);
}

export function errandsDone(): Promise<void> {
  return last;
}
