import { delimiter, resolve } from "node:path";

/** Whether `program`, a path or a name on PATH, is a file that can be executed. */
export function isExecutable(program: string): boolean {
  const folders = program.includes("/") ? [""] : (Deno.env.get("PATH") ?? "").split(delimiter);
  return folders.some((folder) => {
    try {
      const { isFile, mode } = Deno.statSync(resolve(folder, program));
      return isFile && ((mode ?? 0) & 0o111) !== 0;
    } catch {
      return false;
    }
  });
}
