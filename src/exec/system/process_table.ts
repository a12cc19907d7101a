// What is running on this machine: from /proc on Linux, from PowerShell on Windows, otherwise from `ps`.
import { IS_WINDOWS } from "./platform.ts";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** The start time in the system's own unit. With the pid, it names one process for good. */
  started: number;
}

/** Every process that can still act, which leaves out zombies. */
export function listProcesses(): ProcessEntry[] {
  if (IS_WINDOWS) return fromPowerShell();
  if (Deno.build.os !== "linux") return fromPs(["-ax"]);
  return [...Deno.readDirSync("/proc")].flatMap(({ name }) => /^\d/.test(name) ? fromProc(Number(name)) : []);
}

export function findProcess(pid: number): ProcessEntry | undefined {
  if (IS_WINDOWS) return fromPowerShell().find((entry) => entry.pid === pid);
  return (Deno.build.os === "linux" ? fromProc(pid) : fromPs(["-p", String(pid)]))[0];
}

/** Whether the process was started with this environment variable. False if it is not ours to look at. */
export function hasVariable(pid: number, name: string): boolean {
  if (IS_WINDOWS) return false;
  const environment = Deno.build.os === "linux"
    ? readProc(pid, "environ")
    : ps(["-Eww", "-o", "command=", "-p", String(pid)]);
  return environment.includes(`${name}=`);
}

function fromProc(pid: number): ProcessEntry[] {
  const stat = readProc(pid, "stat");
  // The program's name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 20);
  if (stat === "" || fields[0] === "Z") return [];
  return [{ pid, parent: Number(fields[1]), group: Number(fields[2]), started: Number(fields[19]) }];
}

function readProc(pid: number, file: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${file}`);
  } catch {
    return ""; // It has just ended, or it is another user's.
  }
}

function fromPs(selection: string[]): ProcessEntry[] {
  const table = ps([...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart="]);
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.+)$/gm)].map((row) => ({
    pid: Number(row[1]),
    parent: Number(row[2]),
    group: Number(row[3]),
    started: Date.parse(`${row[4]} UTC`),
  }));
}

function ps(args: string[]): string {
  const { stdout } = new Deno.Command("/bin/ps", { args, env: { LC_ALL: "C", TZ: "UTC" } }).outputSync();
  return new TextDecoder().decode(stdout);
}

function fromPowerShell(): ProcessEntry[] {
  const script = "Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { " +
    "$_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds() -join ' ' }";
  const args = ["-NoProfile", "-NonInteractive", "-Command", script];
  return windowsProcesses(
    new TextDecoder().decode(new Deno.Command("powershell", { args }).outputSync().stdout),
  );
}

/** From lines of pid, parent and start. Windows has no groups, and keeps a dead parent's number though it reuses it. */
export function windowsProcesses(table: string): ProcessEntry[] {
  const entries = [...table.matchAll(/^(\d+) (\d+) (\d+)/gm)]
    .map((row) => ({ pid: Number(row[1]), parent: Number(row[2]), group: -1, started: Number(row[3]) }));
  const starts = new Map(entries.map(({ pid, started }) => [pid, started]));
  return entries.map((entry) =>
    (starts.get(entry.parent) ?? Infinity) <= entry.started ? entry : { ...entry, parent: 0 }
  );
}
