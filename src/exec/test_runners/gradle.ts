// Gradle. Its `--tests` fails in every project that lacks the test, so an init script does the selecting.
import { basename, join } from "node:path";
import { shellWord } from "../../core/text.ts";
import { listFolder } from "../system/files.ts";
import { literal, texts, valuesOf, without } from "./arguments.ts";
import { JVM, watchJvmReports } from "./reports.ts";
import { ofFiles, type TestResult, type TestRunner } from "./test_runner.ts";
import { foldersWith } from "./tree.ts";

function initScript(patterns: string[]): string {
  const quoted = patterns.map((pattern) => `'${pattern.replace(/['\\]/g, "\\$&")}'`);
  return `allprojects {
  tasks.withType(Test) { task ->
    [${quoted.join(", ")}].each { task.filter.includeTestsMatching(it) }
    task.filter.failOnNoMatchingTests = false
    task.outputs.upToDateWhen { false }
    task.outputs.cacheIf { false }
  }
}
`;
}

export const gradle: TestRunner = {
  program: /^gradlew? /,
  runsTests: (args) =>
    args.some((arg, index) =>
      /(?:^|:)(?:test\w*|(?!clean|compile)\w+Test|check|build)$/.test(arg) && args[index - 1] !== "-x"
    ) && !/(?:-x|--exclude-task) test\b/.test(args.join(" ")),
  files: JVM,
  plan(call) {
    const { program, args, tree, dir, scratch, select } = call;
    // A project need not have a build file of its own.
    const modules = new Set([
      ...foldersWith(tree, /\.gradle(?:\.kts)?$/),
      ...tree.paths.flatMap((path) => /^(.+?)\/src\//.exec(path)?.[1] ?? []),
    ]);
    const written = watchJvmReports(
      call,
      () =>
        [...modules].flatMap((module) =>
          listFolder(join(dir, module, "build/test-results")).filter(({ isDirectory }) => isDirectory)
            .map(({ name }) => ({ module, folder: join(module, "build/test-results", name) }))
        ),
    );
    const read = (output: string): TestResult[] | undefined => {
      const tests = written();
      if (/Execution failed for task '\S*:compile/.test(output)) {
        return [...tests ?? [], { name: "gradle", status: "broken", message: /error: .*/.exec(output)?.[0] }];
      }
      if (tests) return ofFiles(tests, select?.files);
      const outcomes = output.match(/^(?:> Task )?\S*:test\b.*/gm) ?? [];
      return outcomes.length > 0 && outcomes.every((line) => line.endsWith("NO-SOURCE")) ? [] : undefined;
    };
    if (!select) return { words: texts([...program, ...args]), read };

    const planned = valuesOf(select.args.map(literal), "--tests");
    const classes = select.files.map((file) => `*${basename(file).replace(JVM, "")}*`);
    const script = scratch("select.gradle");
    Deno.writeTextFileSync(script, initScript(planned.length > 0 ? planned : classes));
    return {
      words: [...texts([...program, ...without(args, "--tests")]), "--init-script", shellWord(script)],
      read,
    };
  },
};
