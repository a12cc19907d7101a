// Maven, with Surefire and Failsafe.
import { basename, join } from "node:path";
import { shellWord } from "../../core/text.ts";
import { literal, texts, valuesOf, without } from "./arguments.ts";
import { JVM, watchJvmReports } from "./reports.ts";
import { ofFiles, type TestResult, type TestRunner } from "./test_runner.ts";
import { foldersWith } from "./tree.ts";

/** Other modules have none of the tests, and style and coverage say nothing about a few. */
const ONLY_THE_TESTS = [
  "-Dsurefire.failIfNoSpecifiedTests=false",
  "-DfailIfNoTests=false",
  "-Dcheckstyle.skip",
  "-Dspotless.check.skip",
  "-Djacoco.haltOnFailure=false",
];

export const maven: TestRunner = {
  program: /^mvnw? /,
  runsTests: (args) =>
    args.some((arg) => /^(?:(?:surefire:|integration-)?test|package|verify|install)$/.test(arg)) &&
    !args.some((arg) => /^-D(?:skipTests|maven\.test\.skip)(?:=true)?$/.test(arg)),
  files: JVM,
  plan(call) {
    const { program, args, tree, select } = call;
    const written = watchJvmReports(
      call,
      () =>
        foldersWith(tree, /^pom\.xml$/).flatMap((module) =>
          ["surefire", "failsafe"].map((plugin) => ({
            module,
            folder: join(module, `target/${plugin}-reports`),
          }))
        ),
    );
    const read = (output: string): TestResult[] | undefined => {
      const tests = written();
      const error = /COMPILATION ERROR[^]*?^\[ERROR\] (.*)/m.exec(output)?.[1];
      if (error) return [...tests ?? [], { name: "maven", status: "broken", message: error }];
      if (tests) return ofFiles(tests, select?.files);
      return /BUILD SUCCESS/.test(output) && /No tests to run|Tests run: 0,/.test(output) ? [] : undefined;
    };
    if (!select) return { words: texts([...program, ...args]), read };

    const classes = select.files.map((file) => basename(file).replace(JVM, ""));
    // Integration tests need the phases around them.
    if (classes.some((name) => /^IT[A-Z]|IT(?:Case)?$/.test(name))) return undefined;
    const tests = valuesOf(select.args.map(literal), "-Dtest").at(-1) ?? classes.join(",");
    const kept = texts([...program, ...without(args, "", "-Dtest")]);
    return { words: [...kept, shellWord(`-Dtest=${tests}`), ...ONLY_THE_TESTS], read };
  },
};
