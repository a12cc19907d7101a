// Turns a check into a command that reports test by test, and that runs only some tests if asked.
import { isAbsolute, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { normalizeText, printable } from "../../core/text.ts";
import { exists } from "../system/files.ts";
import { isWithin } from "../system/paths.ts";
import { failureMessage } from "./failure_message.ts";
import { rewriteCommand, type Step } from "./rewrite_command.ts";
import { scriptShell } from "./scripts.ts";
import type { Selection, TestResult } from "./test_runner.ts";
import { checkedOut, type Tree } from "./tree.ts";

export interface TestRunOptions {
  /** The checkout, which already holds the tree that will be run. */
  dir: string;
  /** An empty folder outside it, for this one run. The command writes there, and runs a script from there. */
  reports: string;
  select?: Selection;
  /** The steps after a runner that fails still run, and only they decide the exit code. */
  keepGoing?: boolean;
}

export interface TestRun {
  command: string;
  env: Record<string, string>;
  /** False if the whole check runs, as when no runner that we know takes any of the files. */
  narrowed: boolean;
  /**
   * Undefined if there is no report, so that the exit code decides; empty if no test ran. Steps other than
   * runners can still fail the command. A narrowed run that never got to report is `broken`.
   * It looks at the checkout, so call it before that holds another tree.
   */
  read(output: string): TestResult[] | undefined;
  /** With `keepGoing`, what each runner that failed has reported. */
  failedRunners(output: string): TestResult[][];
}

export function planTestRun(command: string, options: TestRunOptions): TestRun {
  const { reports, select, keepGoing } = options;
  const dir = Deno.realPathSync(options.dir);
  const tree = checkedOut(dir);
  const plans: Step[] = [];
  let [count, hasUnknown] = [0, false];
  const rewritten = rewriteCommand(command, {
    tree,
    testsOnly: select !== undefined,
    unknown: () => hasUnknown = true,
    runner(runner, call): Step | undefined {
      const files = select?.files.filter((file) => runner.files.test(file) && isWithin(file, call.cwd)) ?? [];
      if (select && files.length === 0) return undefined;
      const prefix = join(reports, String(++count));
      const scratch = (name: string): string => `${prefix}_${name}`;
      const stops = (at: number): boolean => runner.stopsEarly?.test(call.args[at]?.value ?? "") === true;
      const args = call.args.filter(({ value }, at) => !stops(at) && !(stops(at - 1) && /^\d+$/.test(value)));
      const plan = runner.plan({ ...call, args, dir, scratch, select: select && { ...select, files } });
      const step = plan && { ...plan, failed: keepGoing ? scratch("failed") : undefined };
      if (step) plans.push(step);
      return step;
    },
    saveShell(scripts): string {
      const path = join(reports, `${++count}_shell`);
      Deno.writeTextFileSync(path, scriptShell(scripts, dir), { mode: 0o755 });
      return path;
    },
  });
  if (select && plans.length === 0) return planTestRun(command, { dir, reports });

  return {
    command: rewritten,
    // Python takes a file of the same size and second for unchanged, and trees follow one another quickly.
    env: select ? { PYTHONDONTWRITEBYTECODE: "1" } : {},
    narrowed: select !== undefined,
    failedRunners: (raw) =>
      plans.filter(({ failed }) => failed && exists(failed))
        .map((plan) => plan.read(printable(normalizeText(raw))) ?? []),
    read(raw): TestResult[] | undefined {
      const output = printable(normalizeText(raw));
      const reported = plans.map((plan) => plan.read(output));
      const results = reported.flatMap((each) => each ?? []).map((result) => tidy(result, tree, dir));
      if (results.length > 0) return results;
      if (!reported.includes(undefined)) return select || plans.length > 0 && !hasUnknown ? [] : undefined;
      const message = /^.*\b\w*error\b.*/im.exec(output)?.[0];
      return select?.files.map((file) => tidy({ name: file, file, status: "broken", message }, tree, dir));
    },
  };
}

function tidy({ name, file: reported, status, message }: TestResult, tree: Tree, dir: string): TestResult {
  const path = reported?.startsWith("file:") ? fileURLToPath(reported) : reported;
  const inside = path && isAbsolute(path) ? relative(dir, path) : path;
  const file = inside?.startsWith("../") ? undefined : inside;
  const text = message && (status === "failed" || status === "broken") &&
    failureMessage(message, file && tree.read(file) || "", dir);
  return { name: name.replaceAll(`${dir}/`, ""), ...file && { file }, status, ...text && { message: text } };
}
