// Which loops are running on this repository. Each holds a lock, so a crashed one is never counted.
import { join } from "node:path";
import type { Repository } from "../exec/git/repository.ts";
import { listFolder, remove } from "../exec/system/files.ts";
import { createLocked, tryLock } from "../exec/system/lock.ts";

type Place = { repository: Repository };

export function announceLoop(project: Place): Disposable {
  const path = join(folderOf(project), String(Deno.pid));
  const held = createLocked(path);
  return {
    [Symbol.dispose]() {
      remove(path);
      held[Symbol.dispose]();
    },
  };
}

/** Their process ids. */
export function runningLoops(project: Place): number[] {
  return listFolder(folderOf(project)).filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
    using stale = tryLock(join(folderOf(project), name));
    if (stale) remove(join(folderOf(project), name));
    return stale ? [] : [Number(name)];
  });
}

function folderOf({ repository }: Place): string {
  return join(repository.stateDir, "loops");
}
