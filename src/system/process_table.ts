// What is running on this machine: from /proc where there is one, otherwise from `ps`.

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** The start time in the system's own unit. With the pid, it names one process for good. */
  started: number;
}

/** Every process that can still act, which leaves out zombies. */
export function listProcesses(): ProcessEntry[] {
  if (Deno.build.os !== "linux") return fromPs(["-ax"]);
  return [...Deno.readDirSync("/proc")].flatMap(({ name }) => /^\d/.test(name) ? fromProc(Number(name)) : []);
}

export function findProcess(pid: number): ProcessEntry | undefined {
  return (Deno.build.os === "linux" ? fromProc(pid) : fromPs(["-p", String(pid)]))[0];
}

/** Whether the process was started with this environment variable. False if it is not ours to look at. */
export function hasVariable(pid: number, name: string): boolean {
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
