// Outlines batches of files, on the calling thread or on a worker that runs this very module.
import type { CachedOutline } from "../cache.ts";
import type { Language } from "../language.ts";
import { packOutline } from "../source_file.ts";
import { outlineFile } from "./outline_file.ts";

type Row = [key: string, outline: CachedOutline];

interface Job {
  key: string;
  language: Language;
  text: string;
}

export interface Outliner extends Disposable {
  outline(jobs: Job[]): Promise<Row[]>;
}

const WORKER_NAME = "agent-harness-outliner";

export function inThisThread(): Outliner {
  return { outline: outlineAll, [Symbol.dispose]: () => {} };
}

/** Takes one batch at a time. */
export function inWorker(): Outliner {
  // Wherever the bundler puts this code, its URL is that of the chunk, so no second entry point is needed.
  const worker = new Worker(import.meta.url, { type: "module", name: WORKER_NAME });
  let pending = Promise.withResolvers<Row[]>();
  worker.onmessage = ({ data }) => pending.resolve(data);
  worker.onerror = (event) => {
    event.preventDefault();
    pending.reject(new Error(`A parser thread failed: ${event.message}`));
  };
  return {
    outline(jobs) {
      pending = Promise.withResolvers();
      worker.postMessage(jobs);
      return pending.promise;
    },
    [Symbol.dispose]: () => worker.terminate(),
  };
}

async function outlineAll(jobs: Job[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const { key, language, text } of jobs) {
    rows.push([key, packOutline(await outlineFile(language, text))]);
  }
  return rows;
}

if (self.name === WORKER_NAME) {
  const port = self as unknown as Worker;
  port.onmessage = async ({ data }) => port.postMessage(await outlineAll(data));
}
