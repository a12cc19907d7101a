import { remove } from "../system/files.ts";
import { join } from "node:path";
import type { Repository } from "./repository.ts";
/** A folder under the git directory that lasts for one piece of work. No sandbox can read it unless told to. */
export function scratchFolder({ stateDir }: Repository): Disposable & { dir: string } {
  const dir = join(stateDir, "scratch", crypto.randomUUID());
  Deno.mkdirSync(dir, { recursive: true });
  return { dir, [Symbol.dispose]: () => remove(dir) };
}
