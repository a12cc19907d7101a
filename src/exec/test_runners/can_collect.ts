// Whether a check could run a test file, judged before the file is written.
import { normalizeText } from "../../core/text.ts";
import { rewriteCommand } from "./rewrite_command.ts";
import type { TestRunner } from "./test_runner.ts";

/** Plugins collect tests from data and documents, so only code is ever ruled out. */
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|c|cc|cpp|cs|rb|php|swift)$/;

/** False only if every step of the check is known, and none is a runner for the file's language. */
export function canCollect(
  command: string,
  file: string,
  read: (path: string) => string | undefined,
  paths: string[],
): boolean {
  const runners: TestRunner[] = [];
  let hasUnknown = false;
  rewriteCommand(command, {
    tree: { paths, read: (path) => paths.includes(path) ? normalizeText(read(path) ?? "") : undefined },
    testsOnly: false,
    runner: (runner) => void runners.push(runner),
    unknown: () => hasUnknown = true,
    saveShell: () => "",
  });
  return hasUnknown || runners.length === 0 || !CODE.test(file) ||
    runners.some(({ files }) => files.test(file));
}
