// A throwaway git repository of source files, for the tests of the graph and the rules.
import assert from "node:assert/strict";
import { join } from "node:path";
import { environmentOf, PROGRAM } from "../../scripts/tools.ts";
import { openGraph } from "../../src/tools/graph/graph.ts";
import { remove, writeAtomic } from "../../src/exec/system/files.ts";
import { exec, type RunOptions } from "./commands.ts";

/** Null deletes a file, and an object is written as JSON. */
type Files = Record<string, string | object | null>;

export function codeRepository(files: Files = {}, { commit = true } = {}) {
  const scratch = Deno.realPathSync(Deno.makeTempDirSync());
  const root = join(scratch, "my repo é");
  Deno.mkdirSync(root);
  const env = environmentOf(scratch, Deno.env.get("PATH"));
  const repo = {
    scratch,
    root,
    commonDir: join(root, ".git"),
    stateDir: join(root, ".git/agent-harness"),
    write(changes: Files) {
      for (const [path, content] of Object.entries(changes)) {
        if (content === null) remove(join(root, path));
        else writeAtomic(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
      }
    },
    git(...args: string[]) {
      const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
      const result = new Deno.Command("git", { args: [...identity, ...args], cwd: root, clearEnv: true, env })
        .outputSync();
      assert.ok(result.success, new TextDecoder().decode(result.stderr));
      return new TextDecoder().decode(result.stdout).trim();
    },
    commit(changes: Files = {}) {
      repo.write(changes);
      repo.git("add", "--all");
      repo.git("commit", "--allow-empty", "--message=Change");
    },
    /** Runs the built program. */
    cli: (args: string[], options: RunOptions = {}) =>
      exec([PROGRAM, ...args], { cwd: join(root, options.cwd ?? ""), env: { ...env, ...options.env } }),
    [Symbol.dispose]: () => remove(scratch),
  };
  repo.git("init", "--initial-branch=main");
  if (commit) repo.commit(files);
  else repo.write(files);
  return repo;
}

/** The edges between these files, as sorted `from -> to [via …]` lines. */
export async function edgesOf(files: Files): Promise<string[]> {
  using repo = codeRepository(files, { commit: false });
  const { edges } = await openGraph(repo);
  return edges.map(({ from, to, via }) => `${from} -> ${to}${via ? ` via ${via.join(" ")}` : ""}`).sort();
}
