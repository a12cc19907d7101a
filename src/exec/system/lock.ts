// OS file locks: the kernel releases them when their holder dies, so none is ever stale.
// On Windows a locked file can be read and written only through the handle that holds the lock.
import { dirname } from "node:path";

/** Waits for the lock. Hold it over synchronous work only, or two holders in one process deadlock. */
export function lock(path: string): Deno.FsFile {
  const file = open(path);
  file.lockSync(true);
  return file;
}

/** Waits for the lock without blocking this process, so that it may be held across an `await`. */
export async function awaitLock(path: string, { shared = false } = {}): Promise<Disposable> {
  const file = open(path);
  // A wait takes one of a few threads, which the holder may need for another lock.
  if (!file.tryLockSync(!shared)) await file.lock(!shared);
  return file;
}

/** Takes the lock for as long as the result is kept, or returns undefined if someone else has it. */
export function tryLock(path: string): (Disposable & { file: Deno.FsFile }) | undefined {
  using held = new DisposableStack();
  const file = held.use(open(path));
  if (!file.tryLockSync(true)) return undefined;
  // Closing alone would leave the lock with a child that another thread has forked but not yet started.
  held.defer(() => file.unlockSync());
  return Object.assign(held.move(), { file });
}

/** Makes a file that is locked from the moment it appears, so that one found unlocked is a dead process's. */
export function createLocked(path: string): Deno.FsFile {
  const held = lock(`${path}.new`);
  Deno.renameSync(`${path}.new`, path);
  return held;
}

function open(path: string): Deno.FsFile {
  Deno.mkdirSync(dirname(path), { recursive: true });
  return Deno.openSync(path, { create: true, read: true, write: true });
}
