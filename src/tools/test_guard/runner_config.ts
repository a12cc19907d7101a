// The settings, in each runner's files, that decide which tests run and whether a failure counts.
import { parse as parseToml, TomlError } from "smol-toml";
import { z } from "zod";
import { salvageJson } from "../../core/documents/json_file.ts";
import { normalizeText } from "../../core/text.ts";
import { fileName } from "../graph/paths.ts";
import { conftestSettings } from "./languages/python.ts";
import { withoutComments } from "./scripts.ts";
import { withSyntax } from "./test_cases.ts";
import { NOT_RUN } from "./test_files.ts";

export type Settings = Record<string, string>;
type Reader = (text: string, path: string) => Settings | Promise<Settings>;

/** Opens the name of a setting that lists a part of a workspace. One more of those runs no less. */
export const MEMBER = "member ";

const READERS: [RegExp, Reader][] = [
  [/^package\.json$/, (text) => packageSettings(salvageJson(text))],
  [/^deno\.jsonc?$/, (text) => pick(salvageJson(text), "test", "exclude")],
  [/^(?:(?:jest|vitest|ava|playwright)\.(?:[\w-]+\.)?(?:config|workspace)|karma\.conf)\.\w+$/, whole],
  [/^(?:\.mocharc(?:\.\w+)?|mocha\.opts|\.taprc|jasmine\.json|node\.config\.json|testng\.xml)$/, whole],
  [/^(?:maven\.config|junit-platform\.properties|nextest\.toml)$/, whole],
  [/^vite\.config\.\w+$/, (text) => ({ test: blocks(text, /\btest\s*:\s*\{/g) })],
  [/^bunfig\.toml$/, (text) => pick(toml(text), "test")],
  [/^\.npmrc$/, (text) => lines(text, /^(script-shell|node-options|if-present|ignore-scripts)\s*=.*/gm)],
  [/^conftest\.py$/, (text, path) => withSyntax(path, "python", text, conftestSettings)],
  [/^(?:\.?pytest\.ini|tox\.ini|setup\.cfg)$/, pytestIni],
  [/^(?:pyproject|\.?pytest)\.toml$/, (text) => pytestToml(toml(text))],
  [/^Cargo\.toml$/, (text) => cargoSettings(toml(text))],
  [/^config(?:\.toml)?$/, (text, path) => path.includes(".cargo/") ? cargoRunners(toml(text)) : {}],
  [/^pom\.xml$/, mavenSettings],
  [/\.gradle(?:\.kts)?$/, gradleSettings],
];

export function isRunnerConfig(path: string): boolean {
  return !NOT_RUN.test(path) && READERS.some(([name]) => name.test(fileName(path)));
}

export async function settingsOf(path: string, text: string | undefined): Promise<Settings> {
  const read = READERS.find(([name]) => name.test(fileName(path)))?.[1];
  return text === undefined || !read ? {} : await read(normalizeText(text), path);
}

const table = z.record(z.string(), z.unknown()).catch({});
const list = z.array(z.unknown()).catch([]);

function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((inner, key) => table.parse(inner)[key], value);
}

/** The settings at `paths`; a table gives one for each of its keys. */
function pick(root: unknown, ...paths: string[]): Settings {
  return Object.fromEntries(paths.flatMap((path) => {
    const value = at(root, path);
    const entries = Object.entries(table.parse(value));
    if (entries.length === 0) return value === undefined ? [] : [[path, JSON.stringify(value)]];
    return entries.map(([key, inner]) => [`${path}.${key}`, JSON.stringify(inner)]);
  }));
}

function members(names: unknown[]): Settings {
  return Object.fromEntries(names.map((name) => [`${MEMBER}${name}`, "listed"]));
}

/** A file that does not parse has no settings, so that those it had count as changed. */
function toml(text: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
}

function whole(text: string, path: string): Settings {
  return { [fileName(path)]: withoutComments(text) };
}

/** Each match, under the name in its first group. */
function lines(text: string, pattern: RegExp): Settings {
  const groups = Map.groupBy(text.matchAll(pattern), (match) => match[1] ?? "");
  return Object.fromEntries(
    [...groups].map(([name, matches]) => [name, matches.map(([all]) => all.replace(/\s+/g, " ")).join(" ")]),
  );
}

/** Each block that `opening` starts, up to its closing brace. */
export function blocks(source: string, opening: RegExp): string {
  const text = withoutComments(source);
  return [...text.matchAll(opening)].map(({ index }) => {
    let depth = 0;
    for (const brace of text.slice(index).matchAll(/[{}]/g)) {
      depth += brace[0] === "{" ? 1 : -1;
      if (depth === 0) return text.slice(index, index + brace.index + 1);
    }
    return text.slice(index);
  }).join("\n");
}

function packageSettings(manifest: unknown): Settings {
  const workspaces = list.parse(at(manifest, "workspaces.packages") ?? at(manifest, "workspaces"));
  return { ...pick(manifest, "jest", "mocha", "ava", "tap", "c8", "nyc"), ...members(workspaces) };
}

/** Registering a marker goes with adding a test. */
function withoutMarkers(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !/\bmarkers$/.test(name)));
}

function pytestIni(text: string): Settings {
  const section = /^\[(?:tool:)?pytest\].*\n((?:(?!\[).*\n)*)/m.exec(`${text}\n`)?.[1] ?? "";
  const settings = lines(section.replace(/^\s*[#;].*/gm, ""), /^(\w+)\s*[=:].*(?:\n+[ \t]+\S.*)*/gm);
  return withoutMarkers(settings);
}

function pytestToml(root: unknown): Settings {
  const path = ["tool.pytest.ini_options", "tool.pytest"].find((it) => at(root, it)) ?? "pytest";
  return withoutMarkers(pick(root, path));
}

function cargoSettings(root: unknown): Settings {
  const targets = ["test", "bin"].flatMap((kind) =>
    list.parse(at(root, kind)).flatMap((target) =>
      Object.entries(pick(target, "test", "harness", "required-features"))
        .map(([key, value]) => [`${kind}.${at(target, "name")}.${key}`, value])
    )
  );
  return {
    ...pick(root, "package.autotests", "lib.test", "lib.doctest", "lib.harness"),
    ...pick(root, "workspace.default-members", "workspace.exclude"),
    ...Object.fromEntries(targets),
    ...members(list.parse(at(root, "workspace.members"))),
  };
}

function cargoRunners(root: unknown): Settings {
  return Object.fromEntries(Object.entries(pick(root, "target")).filter(([, it]) => it.includes('"runner"')));
}

function mavenSettings(source: string): Settings {
  const text = source.replace(/<!--[^]*?-->/g, "").replace(/>\s+</g, "><");
  const plugins = (text.match(/<plugin>[^]*?<\/plugin>/g) ?? []).flatMap((plugin) => {
    const name = /maven-(?:surefire|failsafe)-plugin/.exec(plugin)?.[0];
    return name
      ? plugin.match(/<(configuration|executions)>[^]*?<\/\1>/g)?.map((it) => `${name} ${it}`) ?? []
      : [];
  });
  return {
    ...lines(plugins.map((it) => it.replaceAll("\n", " ")).join("\n"), /^(\S+) .*/gm),
    ...lines(
      text,
      /<(skipTests|skipITs|maven\.test\.[\w.]+|surefire\.(?!version)[\w.]+|test|groups|excludedGroups|testSourceDirectory|testExcludes)>[^]*?<\/\1>/g,
    ),
    ...members([...text.matchAll(/<module>(.*?)<\/module>/g)].map((match) => match[1])),
  };
}

function gradleSettings(text: string): Settings {
  const code = withoutComments(text);
  const included = code.match(/^include\b.*/gm)?.join(" ").match(/(?<=["'])[\w:.-]+(?=["'])/g) ?? [];
  return {
    test: blocks(code, /(?:\btest|\b(?:withType|named|getByName)[(<][^{\n]*\b[tT]est\b[^{\n]*)\s*\{/g),
    ...lines(
      code,
      /^.*\b(test\W*\.(?:enabled|onlyIf|ignoreFailures|exclude|filter)|excludedTaskNames)\b.*/gm,
    ),
    ...members(included),
  };
}
