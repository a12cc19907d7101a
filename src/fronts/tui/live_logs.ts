// What running agents and checks have printed. Only a log's end is ever read, however long it has grown.
import { dirname } from "node:path";
import type { FeatureHandle } from "../../engine/harness/feature_handle.ts";
import { listFolder, unlessMissing } from "../../exec/system/files.ts";

const LONGEST_LINE = 500;

/** The names of the feature's logs, the last written first. */
export function logNames(feature: FeatureHandle, writtenSince?: string): string[] {
  const written = (name: string): number =>
    unlessMissing(() => Deno.statSync(feature.liveLog(name)).mtime?.getTime()) ?? 0;
  return listFolder(dirname(feature.liveLog(""))).flatMap(({ name }) => /^(.+)\.log$/.exec(name)?.[1] ?? [])
    .map((name) => ({ name, at: written(name) }))
    .filter(({ at }) => !writtenSince || at >= Date.parse(writtenSince))
    .sort((a, b) => b.at - a.at).map(({ name }) => name);
}

export function tail(path: string, bytes: number): string[] {
  using file = unlessMissing(() => Deno.openSync(path));
  if (!file) return [];
  const start = file.seekSync(Math.max(0, file.statSync().size - bytes), Deno.SeekMode.Start);
  const buffer = new Uint8Array(bytes);
  const text = new TextDecoder().decode(buffer.subarray(0, file.readSync(buffer) ?? 0)).trimEnd();
  const lines = text ? text.split(/\r*\n/) : [];
  // A progress bar redraws its line after a carriage return, and only its last state matters.
  return lines.slice(start > 0 && lines.length > 1 ? 1 : 0)
    .map((line) => line.slice(line.lastIndexOf("\r") + 1).slice(0, LONGEST_LINE));
}

export function lastLine(feature: Pick<FeatureHandle, "liveLog">, log: string | undefined): string {
  return log === undefined ? "" : tail(feature.liveLog(log), 2000).at(-1)?.trim() ?? "";
}
