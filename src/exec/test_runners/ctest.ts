// CTest 3.21 and later. It knows tests by name and not by file, so only a planner's `-R` narrows it.
import { shellWord } from "../../core/text.ts";
import { hasOption, texts, withFilter } from "./arguments.ts";
import { readJunit } from "./reports.ts";
import type { TestResult, TestRunner } from "./test_runner.ts";

export const ctest: TestRunner = {
  program: /^ctest /,
  runsTests: (args) => !args.some((arg) => /^(?:-N|-S|--build-and-test|--output-junit)$/.test(arg)),
  files: /./,
  plan({ program, args, scratch, select }) {
    const kept = withFilter(args, select?.args ?? [], "-R --tests-regex");
    if (select && (kept === args || hasOption(args, "--rerun-failed"))) return undefined;
    const report = scratch("report");
    const read = (output: string): TestResult[] | undefined =>
      readJunit(report)?.map(({ name, status, message, attributes, details }) => {
        if (/^Unable to find/.test(message ?? "")) return { name, status: "broken", message };
        return { name, status: attributes.status === "disabled" ? "skipped" : status, message: details };
      }) ?? (/No tests were found/.test(output) ? [] : undefined);
    return { words: [...texts(program), "--output-junit", shellWord(report), ...texts(kept)], read };
  },
};
