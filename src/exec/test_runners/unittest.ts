// Python's unittest. It writes no report, so a script of ours stands in for `-m unittest` and notes the results.
import { join, relative } from "node:path";
import { shellWord } from "../../core/text.ts";
import { covered, literal, splitSelectors, texts, valuesOf, withFilter, without } from "./arguments.ts";
import { readResults } from "./reports.ts";
import type { TestRunner } from "./test_runner.ts";

const [START, TOP, PATTERN] = ["-s --start-directory", "-t --top-level-directory", "-p --pattern"];

function script(importFrom: string[], report: string): string {
  return `import json, os, sys, unittest
import_from, report = ${JSON.stringify([importFrom, report])}
results = []

def note(test, status, error=None):
    module, name = type(test).__module__, test.id()
    file = getattr(sys.modules.get(module), "__file__", None)
    if module.startswith("unittest."):  # A stand-in for a module or class that could not be loaded or set up.
        name, status = name.replace(module + "." + type(test).__name__ + ".", ""), status.replace("failed", "broken")
        found = name.replace(".", "/") + ".py"
        file = next((p for p in (os.path.abspath(os.path.join(d, found)) for d in sys.path) if os.path.isfile(p)), None)
    elif name.startswith(module + "."):
        name = name[len(module) + 1:].replace(".", " > ", 1)
    elif module == "doctest":
        file = None
    lines = (error[0].__name__ + ": " + str(error[1])).strip().splitlines() if error else [""]
    results.append({"name": name, "status": status, "message": lines[-1 if status == "broken" else 0], **({"file": file} if file else {})})

def noting(method, status):
    def call(self, test, *more):
        note(test, status, more[0] if status == "failed" and more else None)
        return getattr(unittest.TextTestResult, method)(self, test, *more)
    return call

class Result(unittest.TextTestResult):
    addSuccess, addSkip = noting("addSuccess", "passed"), noting("addSkip", "skipped")
    addFailure, addError = noting("addFailure", "failed"), noting("addError", "failed")
    addExpectedFailure = noting("addExpectedFailure", "skipped")
    addUnexpectedSuccess = noting("addUnexpectedSuccess", "failed")

    def addSubTest(self, test, subtest, error):
        if error:
            note(test, "failed", error)
        super().addSubTest(test, subtest, error)

    def stopTestRun(self):
        super().stopTestRun()
        with open(report, "w") as out:
            json.dump(results, out)

class Runner(unittest.TextTestRunner):
    resultclass = Result

if __name__ == "__main__":
    sys.path[:1] = import_from + [os.getcwd()]
    unittest.main(module=None, testRunner=Runner, argv=["python -m unittest"] + sys.argv[1:])
`;
}

export const unittest: TestRunner = {
  program: /^-m unittest /,
  stopsEarly: /^(?:-f|--failfast)(?:=|$)/,
  files: /\.py$/,
  plan({ args, cwd, dir, scratch, select }) {
    const [path, report] = [scratch("run_unittest.py"), scratch("report")];
    const read = () => readResults(report);
    if (!select) {
      Deno.writeTextFileSync(path, script([], report));
      return { words: [shellWord(path), ...texts(args)], read };
    }

    const { selectors, options } = splitSelectors(without(args, `${START} ${TOP} ${PATTERN}`), "-k");
    const discovers = selectors[0]?.value === "discover";
    const start = valuesOf(args, START)[0] ?? (discovers ? selectors[1]?.value : undefined) ?? ".";
    const scope = discovers ? [literal(start)] : selectors.flatMap((arg) => {
      const path = arg.value.replaceAll(".", "/");
      return [arg, literal(path), literal(`${path}.py`)];
    });
    // Modules are named as discovery names them, or their imports of one another would break.
    const top = join(dir, cwd, valuesOf(args, TOP)[0] ?? selectors[discovers ? 3 : Infinity]?.value ?? start);
    const names = covered(select.files, scope, cwd).flatMap((file) => {
      const module = relative(top, join(dir, file)).replace(/\.py$/, "").replaceAll("/", ".");
      const ids = select.args.filter((arg) => arg.startsWith(`${module}.`) && !arg.endsWith(".py"));
      return module.startsWith("-") ? [] : ids.length > 0 ? ids : [module];
    });
    if (names.length === 0) return undefined;
    Deno.writeTextFileSync(path, script([top], report));
    return {
      words: [shellWord(path), ...texts(withFilter(options, select.args, "-k")), ...names.map(shellWord)],
      read,
    };
  },
};
