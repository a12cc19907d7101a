// `cargo test`. Stable Rust has no report but the text that it prints, a line for each test.
import { dirname, join } from "node:path";
import { printable, shellWord } from "../../core/text.ts";
import { readText } from "../system/files.ts";
import { isWithin } from "../system/paths.ts";
import { hasOption, literal, splitSelectors, texts, valuesOf, without } from "./arguments.ts";
import { ofFiles, type TestResult, type TestRunner } from "./test_runner.ts";
import { foldersWith, type Tree } from "./tree.ts";

const TARGETS = "-p --package --exclude --test --bin --example --bench";
const TARGET_FLAGS =
  "--workspace --all --all-targets --lib --bins --tests --examples --benches --no-fail-fast";
const VALUED =
  `${TARGETS} -F --features --target --target-dir --profile --manifest-path --config --color -Z ` +
  "--skip --format";

export const cargo: TestRunner = {
  program: /^cargo (?:\+\S+ |--\S+ )*(?:test|t) /,
  runsTests: (args) => !args.includes("--no-run"),
  files: /\.rs$/,
  plan({ program, args, tree, scratch, select }) {
    const tee = { path: scratch("report"), stderr: true };
    const read = () => {
      const all = results(printable(readText(tee.path) ?? ""), tree);
      return all && ofFiles(all, select?.files);
    };
    // Quiet, it prints a dot for each test.
    const loud = without([...program, ...args], "", "-q --quiet");
    if (!select) return { words: texts(loud), tee, read };

    const packages = valuesOf(args, "-p --package");
    const found = select.files.flatMap((file) => targetOf(tree, file) ?? [])
      .filter(({ crate }) => packages.length === 0 || packages.includes(crate));
    if (found.length === 0 || hasOption(args, "--doc")) return undefined;
    const rest = without(args, TARGETS, `${TARGET_FLAGS} -q --quiet`);
    const { options } = splitSelectors(rest, VALUED);
    const planned = splitSelectors(select.args.map(literal), VALUED).selectors
      .filter(({ value }) => /^[\w:]+$/.test(value) && value !== "test");
    const modules = found.every(({ module }) => module)
      ? found.map(({ module }) => shellWord(`${module}::`))
      : [];
    const words = [
      ...texts(without(program, "", "-q --quiet")),
      "--no-fail-fast",
      ...new Set(found.flatMap(({ crate, flags }) => [`-p ${shellWord(crate)}`, ...flags])),
      ...texts(options),
      ...hasOption(options, "--") ? [] : ["--"],
      ...planned.length > 0 ? texts(planned) : modules,
    ];
    return { words, tee, read };
  },
};

function crates(tree: Tree): { folder: string; name: string; manifest: string }[] {
  return foldersWith(tree, /^Cargo\.toml$/).flatMap((folder) => {
    const manifest = tree.read(join(folder, "Cargo.toml")) ?? "";
    const name = /^\[package\][^]*?^name\s*=\s*["'](.+?)["']/m.exec(manifest)?.[1];
    return name ? [{ folder, name, manifest }] : [];
  });
}

function targetOf(tree: Tree, file: string): { crate: string; flags: string[]; module?: string } | undefined {
  const crate = crates(tree).find(({ folder }) => isWithin(file, folder));
  if (!crate) return undefined;
  const path = crate.folder === "." ? file : file.slice(crate.folder.length + 1);
  const has = (path: string): boolean => tree.paths.includes(join(crate.folder, path));
  const [, test, inFolder] = /^tests\/([^/]+?)(?:\.rs$|(\/))/.exec(path) ?? [];
  if (
    test && !/^\[\[test\]\]|^autotests/m.test(crate.manifest) && (!inFolder || has(`tests/${test}/main.rs`))
  ) {
    return { crate: crate.name, flags: [`--test ${shellWord(test)}`] };
  }
  const module = /^src\/(?!bin\/|(?:lib|main)\.rs$)(.+?)(?:\/mod)?\.rs$/.exec(path)?.[1]?.replaceAll(
    "/",
    "::",
  );
  const flags = path.startsWith("src/") ? [...has("src/lib.rs") ? ["--lib"] : [], "--bins"] : ["--tests"];
  return { crate: crate.name, flags, module };
}

function results(text: string, tree: Tree): TestResult[] | undefined {
  if (/^error: could not compile/m.test(text) && !/^running \d+ tests?$/m.test(text)) {
    return [{ name: "cargo", status: "broken", message: /^error(?:\[\w+\])?: .*/m.exec(text)?.[0] }];
  }
  const binaries = text.split(/^(?= +(?:Running .*\)|Doc-tests \S+)$)/m)
    .filter((part) => /^running \d+ tests?$/m.test(part));
  if (binaries.length === 0) return undefined;
  const all = crates(tree);
  const paths = new Set(tree.paths);
  return binaries.flatMap((part) => {
    const [, root = "", binary] = /^ +Running (?:unittests )?(.+) \(.*?([^/]+)-\w+(?:\.exe)?\)/.exec(part) ??
      [];
    const named = all.filter(({ name }) => name.replaceAll("-", "_") === binary);
    const roots = [...named, ...all].map(({ folder }) => join(folder, root)).filter((path) =>
      paths.has(path)
    );
    const fileOf = (test: string): string | undefined => {
      const modules = test.split("::").slice(0, -1);
      const files = roots.flatMap((root) => {
        const folders = modules.map((_, index) => join(dirname(root), ...modules.slice(0, index + 1)))
          .reverse();
        return [...folders.flatMap((it) => [`${it}.rs`, `${it}/mod.rs`]), root].find((it) => paths.has(it)) ??
          [];
      });
      // Several crates of a workspace may have a test file of one name.
      const name = `fn ${test.replace(/.*::/, "")}(`;
      return files.length > 1 && files.find((file) => tree.read(file)?.includes(name)) || files[0];
    };
    const failures = /^failures:\n((?: {4}.+\n)+)\ntest result/m.exec(part)?.[1]?.split("\n").map((it) =>
      it.trim()
    );
    const tests = [...part.matchAll(/^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (\w*)/gm)]
      .map((
        [, name = "", word],
      ): TestResult => ({
        name: name.replace(/ \(line \d+\)$/, ""),
        file: fileOf(name),
        status: word === "ignored" ? "skipped" : word === "FAILED" || failures?.includes(name) ||
            word !== "ok" && !/^test result/m.test(part)
          ? "failed"
          : "passed",
        message: part.split(`---- ${name} stdout ----\n`)[1]?.split(
          /^(?:----|note: run|stack backtrace|failures:)/m,
        )[0]
          ?.replace(/^[^]*panicked at .*:\n/, ""),
      }));
    if (/^test result/m.test(part)) return tests;
    return [...tests, { name: root, file: roots[0], status: "broken", message: "The tests' process died" }];
  });
}
