// Rules as bubblewrap's arguments, for Linux.
import { exists } from "../system/files.ts";
import { foldersToPin, type Rule } from "./rules.ts";

/**
 * There is no `--die-with-parent`, which would turn a SIGTERM into a SIGKILL. The process is supervised
 * like any other, and ending the first process of its namespace ends them all.
 */
export function bubblewrapArguments(given: Rule[], { isCutOff = false } = {}): string[] {
  const [root, ...rules] = given.filter(({ path }) => exists(path));
  // A mount point cannot be renamed.
  const pins = foldersToPin(root ? [root, ...rules] : [])
    .filter((path) => !rules.some((rule) => rule.path === path))
    .map((path): Rule => ({ path, access: "write" }));
  const mounts = [...rules, ...pins].sort((a, b) => a.path.length - b.path.length);
  const emptied = mounts.filter(({ path, access }) => access === "none" && Deno.statSync(path).isDirectory);
  return [
    ...["--unshare-pid", "--new-session", "--cap-drop", "ALL", ...isCutOff ? ["--unshare-net"] : []],
    ...[root?.access === "write" ? "--bind" : "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...mounts.flatMap((rule) => emptied.includes(rule) ? ["--tmpfs", rule.path] : bind(rule)),
    // Last, since the places inside them need their mount points made.
    ...emptied.flatMap(({ path }) => ["--remount-ro", path]),
    "--",
  ];
}

function bind({ path, access }: Rule): string[] {
  if (access === "none") return ["--ro-bind", "/dev/null", path];
  if (access === "read") return ["--ro-bind-try", path, path];
  return [path.startsWith("/dev/") ? "--dev-bind-try" : "--bind-try", path, path];
}
