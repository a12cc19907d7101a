// Shows a worker's live logs on the other machines, as files where their own would be.
import { join } from "node:path";
import {
  listFolder,
  readText,
  remove,
  stampOf,
  unlessMissing,
  writeAtomic,
} from "../../exec/system/files.ts";
import { repeat } from "../../store/postgres/heartbeat.ts";
import { redact } from "../../tools/secrets/redact.ts";

const SHARE_MS = 1000;
const LOG_BYTES = 8000;
const MOST_LOGS = 4;

/** Passes on the ends of the latest logs whenever they change, the last written last. */
export function shareLogs(
  folder: string,
  secrets: readonly string[],
  send: (output: Record<string, string>) => Promise<void>,
): AsyncDisposable {
  let sent = "";
  return repeat(async () => {
    const written = (name: string): number => Deno.statSync(join(folder, name)).mtime?.getTime() ?? 0;
    const names = logsIn(folder).sort((a, b) => written(a) - written(b)).slice(-MOST_LOGS);
    const stamp = names.map((name) => stampOf(join(folder, name))).join();
    if (stamp === sent) return;
    const output: Record<string, string> = {};
    for (const name of names) output[name] = await redact(endOf(join(folder, name)), secrets);
    await send(output);
    sent = stamp;
  }, SHARE_MS);
}

export function showLogs(folder: string, output: Record<string, string>): void {
  for (const name of logsIn(folder)) if (!Object.hasOwn(output, name)) remove(join(folder, name));
  for (const [name, text] of Object.entries(output).filter(([name]) => isLog(name))) {
    if (readText(join(folder, name)) !== text) writeAtomic(join(folder, name), text);
  }
}

function logsIn(folder: string): string[] {
  return listFolder(folder).map(({ name }) => name).filter(isLog);
}

function isLog(name: string): boolean {
  return /^[^/\\]+\.log$/.test(name);
}

/** Whole lines only, since half a secret would not be recognized. */
function endOf(path: string): string {
  using file = unlessMissing(() => Deno.openSync(path));
  if (!file) return "";
  const start = file.seekSync(Math.max(0, file.statSync().size - LOG_BYTES), Deno.SeekMode.Start);
  const bytes = new Uint8Array(LOG_BYTES);
  const text = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  return text.slice(start > 0 ? text.indexOf("\n") + 1 : 0, text.lastIndexOf("\n") + 1).replaceAll("\0", "");
}
