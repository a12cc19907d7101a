// Reads a failed command's output for what the sandbox refused it, and tells a person how to allow that.
import { dirname, join } from "node:path";
import { printable } from "../../core/text.ts";
import { exists } from "../system/files.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { homeFolder } from "../system/platform.ts";
import { cacheFolder, keysFolder } from "../places.ts";
import { logins } from "./rules.ts";

const REFUSED_WRITE = Deno.build.os === "darwin"
  ? /operation not permitted|\bEPERM\b/i
  : /read-only file ?system|\bEROFS\b/i;
/** In quotes a path may hold spaces. */
const PATH = /['"`‘](\/[^'"`’\n]+)['"`’]|(?<![\w.:/])(\/[^\s'"`’:,;()]+)/g;
const REFUSED_HOST = /^The sandbox refused a connection to ([\w.:-]+)$/gm;
const MOST_PATHS = 5;

/** Added to the output of a process that failed after the proxy refused it this host. */
export function refusalLine(host: string): string {
  return `\nThe sandbox refused a connection to ${printable(host)}\n`;
}

/** Empty if the output shows no sign of a refusal. */
export function explainRefusals(output: string, checkout: string): string[] {
  const text = printable(output);
  return [...explainWrites(text.split("\n"), checkout), ...explainHosts(text)];
}

function explainWrites(lines: string[], checkout: string): string[] {
  const refusals = [...lines.keys()].filter((index) => REFUSED_WRITE.test(lines[index] ?? ""));
  if (refusals.length === 0) return [];
  // Some tools name the path a few lines above the cause.
  const named = refusals.slice(0, 100).flatMap((index) =>
    lines.slice(Math.max(0, index - 3), index + 1).map(lastPath).findLast(Boolean) ?? []
  );
  const paths = [...new Set(named)].slice(0, MOST_PATHS);
  if (paths.length === 0) return [`The sandbox refused a write. ${allow("writable", ["<the folder>"])}`];
  const never = [checkout, realPath(checkout), keysFolder(), cacheFolder(), ...logins(Deno.env.toObject())];
  const isSealed = (path: string) => never.some((place) => isWithin(path, place)) || isAmongWorkspaces(path);
  const folders = paths.filter((path) => !isSealed(path)).map(folderToAllow);
  return [
    ...paths.map((path) =>
      `The sandbox refused a write to ${path}${isSealed(path) ? ", which is never writable" : ""}`
    ),
    ...folders.length > 0 ? [allow("writable", folders)] : [],
  ];
}

function explainHosts(text: string): string[] {
  const hosts = [...new Set([...text.matchAll(REFUSED_HOST)].flatMap((match) => match[1] ?? []))];
  if (hosts.length === 0) return [];
  return [`The sandbox refused a connection to ${hosts.join(", ")}`, allow("network", hosts)];
}

/** A line often starts with the program that complains. */
function lastPath(line: string): string | undefined {
  const match = [...line.slice(0, 1000).replace(/^\/\S+: (?:line )?\d+: /, "").matchAll(PATH)].at(-1);
  return match?.[1] ?? match?.[2];
}

function isAmongWorkspaces(path: string): boolean {
  return /\/agent-harness-\d+\//.test(path);
}

/** The folder that holds the path, but never all of the home folder or the disk. */
function folderToAllow(path: string): string {
  const home = homeFolder() ?? "/";
  const isTooWide = [home, "/", ...[".config", ".local", ".local/share"].map((name) => join(home, name))]
    .includes(dirname(path));
  const folder = isTooWide || exists(`${path}/.`) ? path : dirname(path);
  return home !== "/" && isWithin(folder, home) ? `~${folder.slice(home.length)}` : folder;
}

function allow(key: string, values: string[]): string {
  const list = [...new Set(values)].map((value) => JSON.stringify(value)).join(", ");
  return `To allow it, add to harness.config.json: "sandbox": { "${key}": [${list}] }`;
}
