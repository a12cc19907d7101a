// Finds the ways in which a change makes the checks test less than they did.
import { compareText, normalizeText, oneLine } from "../../core/text.ts";
import type { Tree } from "../../core/tree.ts";
import { folderOf, isInside } from "../graph/paths.ts";
import { compareTests } from "./compare.ts";
import type { GuardFinding } from "./finding.ts";
import { lossCheck } from "./reach.ts";
import { isRunnerConfig, MEMBER, type Settings, settingsOf } from "./runner_config.ts";
import { compiledTests, redeclaredFiles } from "./rust_modules.ts";
import { type Trace, traceCommands } from "./scripts.ts";
import { type TestCase, testCases } from "./test_cases.ts";
import { isTestFile, NOT_RUN } from "./test_files.ts";

export type { GuardFinding };
export { isTestFile };

export interface GuardInput {
  before: Tree;
  after: Tree;
  /** Every path that was added, edited or removed; a rename is both of its paths. */
  changed: readonly string[];
  /** The approved checks, as shell commands run from the top of the tree. */
  commands: readonly string[];
}

export async function guardTests(input: GuardInput): Promise<GuardFinding[]> {
  const trace = await traceCommands(input.before, input.commands);
  const config = await configFindings(input);
  const scripts = await scriptFindings(input, trace);
  return [
    ...await testFindings(input, trace),
    ...config,
    ...scripts.filter(({ file }) =>
      !config.some((finding) => finding.file === file && file.endsWith(finding.subject))
    ),
  ].sort((a, b) => compareText(a.file, b.file));
}

async function testFindings({ before, after, changed }: GuardInput, trace: Trace): Promise<GuardFinding[]> {
  const files = changed.filter((path) => isTestFile(path) || (path.endsWith(".rs") && !NOT_RUN.test(path)));
  if (files.length === 0) return [];
  const [was, now] = await Promise.all([before.read(files), after.read(files)]);
  const dropped = files.filter((file) => file.endsWith(".rs"))
    .flatMap((file) => redeclaredFiles(file, before.paths, was.get(file), now.get(file)))
    .filter((file) => !files.includes(file));
  const unchanged = dropped.length > 0 ? await before.read(dropped) : [];
  const earlier = await testsIn(before, new Map([...was, ...unchanged]));
  const later = await testsIn(after, new Map([...now, ...unchanged]));

  const governs = (config: string): boolean => files.some((file) => isInside(file, folderOf(config)));
  const configs = new Map<string, Settings>();
  for (
    const [path, text] of await before.read(before.paths.filter((it) => isRunnerConfig(it) && governs(it)))
  ) {
    configs.set(path, await settingsOf(path, text));
  }
  const isLost = lossCheck(trace.invocations, configs, { before: before.paths, after: after.paths });
  return compareTests(earlier, later, isLost);
}

async function testsIn(tree: Tree, texts: ReadonlyMap<string, string>): Promise<TestCase[]> {
  const tests: TestCase[][] = [];
  for (const [file, text] of texts) tests.push(await testCases(file, text));
  return await compiledTests(tree, tests.flat());
}

async function scriptFindings({ before, after, changed }: GuardInput, trace: Trace): Promise<GuardFinding[]> {
  const touched = trace.dependencies.filter(({ file }) => changed.includes(file));
  const files = [...new Set(touched.map(({ file }) => file))];
  const texts = await Promise.all([before.read(files), after.read(files)]);
  return touched.flatMap(({ file, subject, read }) => {
    const [was = "", now = ""] = texts.map((side) => read(normalizeText(side.get(file) ?? "")));
    return was === now ? [] : [{ file, kind: "script", subject, detail: difference(was, now) }];
  });
}

async function configFindings({ before, after, changed }: GuardInput): Promise<GuardFinding[]> {
  // Config for a folder that had no tests, such as a new package, can hold none back.
  const files = changed.filter(isRunnerConfig).filter((file) => {
    const folder = folderOf(file).replace(/(?:^|\/)(?:\.cargo|\.mvn|\.config|src\/test\/resources)$/, "");
    return before.paths.some((path) => isInside(path, folder) && (isTestFile(path) || path.endsWith(".rs")));
  });
  const [earlier, later] = await Promise.all([before.read(files), after.read(files)]);
  const findings: GuardFinding[] = [];
  for (const file of files) {
    const [was, now] = [await settingsOf(file, earlier.get(file)), await settingsOf(file, later.get(file))];
    for (const subject of Object.keys({ ...was, ...now })) {
      const [from = "", to = ""] = [was[subject], now[subject]];
      if (from === to || (subject.startsWith(MEMBER) && to && !subject.includes("!"))) continue;
      findings.push({ file, kind: "config", subject, detail: difference(from, to) });
    }
  }
  return findings;
}

/** Shows the first line that differs. */
function difference(was: string, now: string): string {
  const [earlier, later] = [was.split("\n"), now.split("\n")];
  const from = earlier.find((line) => !later.includes(line));
  const to = later.find((line) => !earlier.includes(line));
  if (!now) return "was removed";
  if (from && to) return `changed from \`${oneLine(from)}\` to \`${oneLine(to)}\``;
  if (to) return `${was ? "gained" : "was added as"} \`${oneLine(to)}\``;
  return from ? `lost \`${oneLine(from)}\`` : "was rearranged";
}
