// `go test`. Its JSON takes the place of its text, so a filter turns that back into text for the reader.
import { dirname, join } from "node:path";
import { z } from "zod";
import { shellWord } from "../../core/text.ts";
import { readText } from "../system/files.ts";
import {
  covered,
  hasOption,
  literal,
  pathWord,
  splitSelectors,
  texts,
  withFilter,
  without,
} from "./arguments.ts";
import { isWithin } from "../system/paths.ts";
import { parseJson } from "./reports.ts";
import { ofFiles, type TestResult, type TestRunner } from "./test_runner.ts";
import { foldersWith, type Tree } from "./tree.ts";

const VALUED = "-run -skip -bench -benchtime -count -cpu -timeout -tags -shuffle -mod -modfile -vet -exec " +
  "-o -ldflags -gcflags -covermode -coverpkg -coverprofile";
const AS_TEXT = String.raw`/^{/{ /"Output":"/!d; s/.*"Output":"//; s/\(\\n\)*"[^"]*\("OutputType".*\)*}$//; }
/^=== /d; /^ *--- PASS/d; s/\\t/  /g; s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g; s/\\\(["\\]\)/\1/g`;

const event = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().optional(),
  Output: z.string().default(""),
});

export const go: TestRunner = {
  program: /^go test /,
  runsTests: (args) => !args.some((arg) => /^-(?:c|C|list|args)(?:=|$)/.test(arg)),
  stopsEarly: /^-failfast(?:=|$)/,
  files: /\.go$/,
  plan({ program, args, cwd, tree, scratch, select }) {
    const path = scratch("report");
    const tee = { path, filter: hasOption(args, "-json") ? undefined : `sed ${shellWord(AS_TEXT)}` };
    const head = [...texts(program), "-json"];
    const read = () => {
      const text = readText(path);
      return text ? ofFiles(results(text, tree), select?.files) : undefined;
    };
    if (!select) return { words: [...head, ...texts(args)], tee, read };

    const { selectors, options } = splitSelectors(args, VALUED);
    const moduleOf = (path: string) =>
      foldersWith(tree, /^go\.mod$/).find((folder) => isWithin(path, folder));
    const files = covered(select.files, selectors.filter(({ value }) => /^[.$]/.test(value)), cwd)
      .filter((file) => file.endsWith("_test.go"))
      .filter((file) => moduleOf(file) === moduleOf(cwd) || tree.read(join(cwd, "go.work")) !== undefined);
    if (files.length === 0) return undefined;
    const names = files.flatMap((file) => testsIn(tree, file));
    const run = names.length > 0 ? ["-run", `^(${names.join("|")})$`] : [];
    const kept = withFilter(without(options, "-count"), [...run, ...select.args], "-run");
    const packages = new Set(files.map((file) => pathWord(cwd, dirname(file))));
    // A cached result is no second run.
    return { words: [...head, ...texts([...kept, literal("-count=1")]), ...packages], tee, read };
  },
};

function testsIn(tree: Tree, file: string): string[] {
  return tree.read(file)?.match(/(?<=^func )(?!TestMain\b)(?:Test|Example|Fuzz)[\p{L}\d_]*/gmu) ?? [];
}

function results(text: string, tree: Tree): TestResult[] {
  const events = text.split("\n").flatMap((line) => {
    // Before Go 1.24, a failed build was told in plain text.
    const unbuilt = /^FAIL\s+(\S+) \[\w+ failed\]/.exec(line)?.[1];
    return parseJson(unbuilt ? JSON.stringify({ Action: "fail", Package: unbuilt }) : line, event) ?? [];
  });
  const modules = foldersWith(tree, /^go\.mod$/).map((folder) => (
    { folder, name: /^module\s+"?([^\s"]+)/m.exec(tree.read(join(folder, "go.mod")) ?? "")?.[1] ?? "" }
  ));
  const compilerSaid = events.find(({ Action, Output }) =>
    Action === "build-output" && !Output.startsWith("#")
  );
  return [...Map.groupBy(events, ({ Package }) => Package)].flatMap(([name, events]) => {
    const module = modules.find((module) => isWithin(name, module.name));
    const folder = module && join(module.folder, `.${name.slice(module.name.length)}`);
    const files = new Map(
      tree.paths.filter((path) => path.endsWith("_test.go") && dirname(path) === folder)
        .flatMap((file) => testsIn(tree, file).map((test) => [test, file])),
    );
    const tests = [...Map.groupBy(events, ({ Test }) => Test)].flatMap(([test, events]): TestResult[] => {
      if (!test || test.startsWith("Benchmark")) return [];
      const did = (action: string): boolean => events.some(({ Action }) => Action === action);
      return [{
        name: test,
        file: files.get(test.replace(/\/.*/s, "")),
        // One that never ended was running when the process died.
        status: did("fail") ? "failed" : did("pass") ? "passed" : did("skip") ? "skipped" : "failed",
        message: events.map(({ Output }) => Output).join("").replace(
          /^ *(?:===|---) .*|^goroutine [^]*/gm,
          "",
        ),
      }];
    });
    const isBroken = events.some(({ Action }) => Action === "fail") &&
      !tests.some((it) => it.status === "failed");
    return isBroken ? [...tests, { name, status: "broken", message: compilerSaid?.Output }] : tests;
  });
}
