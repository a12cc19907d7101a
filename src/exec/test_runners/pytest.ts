// pytest.
import { join } from "node:path";
import { shellWord } from "../../core/text.ts";
import { isWithin } from "../system/paths.ts";
import { covered, hasOption, pathWord, splitSelectors, texts, withFilter } from "./arguments.ts";
import { readJunit, reportOption } from "./reports.ts";
import type { TestResult, TestRunner } from "./test_runner.ts";
import { moduleFinder } from "./tree.ts";

const REPORT = "--junitxml --junit-xml";
const VALUED = `${REPORT} -k -m -c -p -o -W -r -n --cov --cov-report --cov-config --ignore --ignore-glob ` +
  "--deselect --rootdir --confcutdir --basetemp --override-ini --config-file --doctest-glob --html";
const SETTINGS = ["pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini"];

export const pytest: TestRunner = {
  program: /^(?:-m )?py\.?test(?:-3)? /,
  stopsEarly: /^(?:-x|--exitfirst|--maxfail)(?:=|$)/,
  files: /\.py$/,
  plan(call) {
    const { program, args, cwd, tree, select } = call;
    const { path, add } = reportOption(call, REPORT);
    // Its settings may also have it stop early.
    const head = [...texts(program), ...add.map(shellWord), "--maxfail=0"];
    const read = (): TestResult[] | undefined => {
      const find = moduleFinder(tree, cwd, /\.py$/);
      return readJunit(path)?.filter(({ name }) => name).map(
        ({ name, status, message, attributes, details }) => {
          // What has no class is a whole module, which was skipped or could not be collected.
          const { file, rest } = find(attributes.classname || name);
          if (attributes.classname) return { name: [...rest, name].join(" > "), file, status, message };
          const cause = details.match(/(?<=^E +)\w+(?:Error|Exception).*/gm)?.at(-1);
          return {
            name: file ?? name,
            file,
            status: status === "failed" ? "broken" : status,
            message: cause,
          };
        },
      );
    };
    if (!select) return { words: [...head, ...texts(args)], read };

    // Plugins bring options of their own, so a word is a selector only if it is a path.
    const selectors = splitSelectors(args, VALUED).selectors.filter(({ value }) => {
      const path = join(cwd, value).replace(/\/$/, "");
      return /[*$]|::|\.py$/.test(value) || tree.paths.some((file) => isWithin(file, path));
    });
    const targets = covered(select.files, selectors, cwd).flatMap((file) => {
      const ids = select.args.map((arg) => /^(.+?)(::.+)/s.exec(arg) ?? [])
        .flatMap(([, path, id]) => path && id && [join(path), join(cwd, path)].includes(file) ? [id] : []);
      return (ids.length > 0 ? ids : [""]).map((id) => pathWord(cwd, file) + (id && shellWord(id)));
    });
    if (targets.length === 0) return undefined;
    const options = withFilter(args.filter((arg) => !selectors.includes(arg)), select.args, "-k");
    // A few tests never reach a threshold of coverage, and the option is an error without the plugin.
    const measures = hasOption(args, "--cov") ||
      SETTINGS.some((name) => /^[^#\n]*--cov\b/m.test(tree.read(join(cwd, name)) ?? ""));
    return { words: [...head, ...targets, ...measures ? ["--no-cov"] : [], ...texts(options)], read };
  },
};
