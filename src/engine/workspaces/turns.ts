// Checks run side by side, across processes. One that has failed is given the machine to itself.
import { join } from "node:path";
import { awaitLock } from "../../exec/system/lock.ts";
import type { Project } from "../feature/project.ts";

type Party = "checks" | "developers";

export function besideOthers({ repository }: Project, party: Party): Promise<Disposable> {
  return awaitLock(join(repository.stateDir, `${party}.lock`), { shared: true });
}

export function withoutOthers({ repository }: Project, party: Party): Promise<Disposable> {
  return awaitLock(join(repository.stateDir, `${party}.lock`));
}
