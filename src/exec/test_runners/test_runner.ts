// What is known of each test runner: how to recognize it, make it report, and narrow it to some files.
import type { Arg } from "./arguments.ts";
import type { Tree } from "./tree.ts";

export interface TestResult {
  /** Without the file, so that it is the same in every folder and survives a file's renaming. */
  name: string;
  /** From the repository's top. */
  file?: string;
  /** What is `broken` is no test, but a file that did not load or code that did not compile. */
  status: "passed" | "failed" | "skipped" | "broken";
  message?: string;
}

export interface Selection {
  /** From the repository's top. */
  files: string[];
  /** A planner's words. Only those that pick tests by name are used, so none can load code or settings. */
  args: string[];
}

/** One place where a check starts a runner. */
export interface Call {
  /** The words that name the runner, such as `go test`, and those after them. */
  program: Arg[];
  args: Arg[];
  /** From the repository's top. */
  cwd: string;
  tree: Tree;
}

export interface Invocation extends Call {
  /** The checkout, as an absolute path. */
  dir: string;
  /** An absolute path outside the checkout that no other call uses. */
  scratch(name: string): string;
  /** Holds only files in the runner's languages, under `cwd`, and at least one. */
  select?: Selection;
}

export interface Plan {
  /** Shell text in place of `program` and `args`. */
  words: string[];
  /** For a runner that reports on its output: where to copy that, and a filter that makes it readable. */
  tee?: { path: string; stderr?: boolean; filter?: string };
  /** Undefined if there is no report. A result's `file` may be absolute, and its `message` any length. */
  read(output: string): TestResult[] | undefined;
}

export interface TestRunner {
  /** Matches the words that name the runner, each without its folder, at the start of a command. */
  program: RegExp;
  /** False if these arguments make the program do something other than run tests. */
  runsTests?(args: string[]): boolean;
  /** Its options that end a run at a failure. They are left out, since every test's result is wanted. */
  stopsEarly?: RegExp;
  /** The files that may hold its tests. */
  files: RegExp;
  /** Undefined if it runs none of the selected files, or cannot be narrowed to them. */
  plan(invocation: Invocation): Plan | undefined;
}

/** For runners that may run more than they were asked to. */
export function ofFiles(results: TestResult[], files: string[] | undefined): TestResult[] {
  return results.filter(({ file, status }) => !files || !file || status === "broken" || files.includes(file));
}
