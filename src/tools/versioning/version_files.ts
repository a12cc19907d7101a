// Where a project keeps its version, and every other place that has to agree with it.
import picomatch from "picomatch";
import semver from "semver";
import type { Tree } from "../../core/tree.ts";
import { fileName, folderOf, joinPath } from "../graph/paths.ts";
import { at, FOREIGN, list } from "../project/data.ts";
import { type Document, readDocument, replaceSites, type Site, siteOf } from "./documents.ts";
import { cargoEntries, pythonName } from "./manifests.ts";
import { versionModules } from "./python_modules.ts";

/** Files by path, as `readVersionFiles` gives them. */
export type VersionFiles = ReadonlyMap<string, string>;
type Placed = Site & { file: string };

const BARE = /^\s*v?(\d\S*)\s*$/d;
const PYTHON = /^(?:__version__|VERSION|version)\s*(?::\s*\w+\s*)?=\s*["'](\d[^"']*)["']/dm;
const GRADLE = /^version\s*=?\s*["']([^"']+)["']/dm;

/** The first of these that has a version gives the project's. */
const HOMES: Record<string, string[][] | RegExp> = {
  "package.json": [["version"]],
  "deno.json": [["version"]],
  "deno.jsonc": [["version"]],
  "jsr.json": [["version"]],
  "pyproject.toml": [["project", "version"], ["tool", "poetry", "version"]],
  "Cargo.toml": [["package", "version"], ["workspace", "package", "version"]],
  "setup.cfg": /^version\s*=\s*(\d\S*)/dm,
  "setup.py": /\bversion\s*=\s*["'](\d[^"']*)["']/d,
  "gradle.properties": /^version\s*=\s*(\S+)/dm,
  "build.gradle": GRADLE,
  "build.gradle.kts": GRADLE,
  "VERSION": BARE,
  "VERSION.txt": BARE,
  "version.txt": BARE,
};
const NPM_LOCKS = ["package-lock.json", "npm-shrinkwrap.json"];

export async function readVersionFiles(tree: Tree): Promise<VersionFiles> {
  const isWanted = (path: string): boolean =>
    Object.hasOwn(HOMES, path) || [...NPM_LOCKS, "Cargo.lock", "uv.lock"].includes(path) ||
    (!FOREIGN.test(path) && /^(?:Cargo\.toml|pom\.xml)$/.test(fileName(path)));
  const files = await tree.read(tree.paths.filter(isWanted));
  const named = [
    ...versionModules(tree.paths, pythonProject(files)),
    ...pythonHomes(files).filter((path) => tree.paths.includes(path)),
  ];
  return new Map([...files, ...named.length > 0 ? await tree.read(named) : []]);
}

export function projectVersion(files: VersionFiles): string | undefined {
  // A private package.json beside another language's manifest is mostly there for tooling.
  const isTooling = at(documentOf(files, "package.json")?.data, "private") === true;
  const found = homes(files);
  return (found.find(({ file }) => !(isTooling && file === "package.json")) ?? found[0])?.value;
}

/** The new text of each file in which the project's version is `from`. */
export function setVersion(files: VersionFiles, from: string, to: string): Map<string, string> {
  const own = homes(files).filter(({ value }) => value === from);
  const isOwn = (file: string): boolean => own.some((site) => site.file === file);
  const modules = [...files.keys()].filter((file) => file.endsWith(".py") && !isOwn(file))
    .flatMap((file) => place(file, siteOf(files.get(file) ?? "", PYTHON)));
  const crates = isOwn("Cargo.toml") ? ownCrates(files, from) : new Map<string, unknown>();
  const copies = [
    ...modules,
    ...[...crates.keys()].filter(Boolean).map((folder) => `${folder}/Cargo.toml`)
      .flatMap((file) => place(file, documentOf(files, file)?.site(["package", "version"]))),
    ...isOwn("package.json") ? npmLockSites(files) : [],
    ...isOwn("pom.xml") ? mavenParentSites(files) : [],
    ...isOwn("pyproject.toml") ? lockSites(files, "uv.lock", [pythonProject(files)]) : [],
    ...lockSites(files, "Cargo.lock", [...crates.values()]),
  ];
  const changes = [
    ...[...own, ...copies].filter(({ value }) => value === from).map((site): [Placed, string] => [site, to]),
    ...crateRequirements(files, crates, from, to),
  ];
  return new Map(
    [...Map.groupBy(changes, ([{ file }]) => file)]
      .map(([file, sites]) => [file, replaceSites(files.get(file) ?? "", sites)]),
  );
}

function documentOf(files: VersionFiles, file: string): Document | undefined {
  const text = files.get(file);
  return text === undefined ? undefined : readDocument(file, text);
}

function place(file: string, site: Site | undefined): Placed[] {
  return site ? [{ ...site, file }] : [];
}

function homes(files: VersionFiles): Placed[] {
  const listed = Object.entries(HOMES).flatMap(([file, where]) => {
    if (where instanceof RegExp) return place(file, siteOf(files.get(file) ?? "", where));
    const document = documentOf(files, file);
    return where.flatMap((path) => place(file, document?.site(path)));
  });
  const python = pythonHomes(files).filter((file) => !Object.hasOwn(HOMES, file))
    .flatMap((file) => place(file, siteOf(files.get(file) ?? "", file.endsWith(".py") ? PYTHON : BARE)));
  const pom = blanked(
    files.get("pom.xml") ?? "",
    /<!--[^]*?-->|<(parent|dependencies|build|profiles|reporting)>[^]*?<\/\1>/g,
  );
  const maven = siteOf(pom, /<revision>(.*?)</d) ?? siteOf(pom, /<version>(.*?)</d);
  return [...listed, ...python, ...place("pom.xml", maven)];
}

function blanked(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => " ".repeat(match.length));
}

function pythonProject(files: VersionFiles): string {
  const data = documentOf(files, "pyproject.toml")?.data;
  return pythonName(String(at(data, "project", "name") ?? at(data, "tool", "poetry", "name")));
}

/** The files from which a Python build may take a version that is declared as dynamic. */
function pythonHomes(files: VersionFiles): string[] {
  const data = documentOf(files, "pyproject.toml")?.data;
  const setuptools = at(data, "tool", "setuptools", "dynamic", "version");
  const attribute = at(setuptools, "attr") ??
    /^version\s*=\s*attr:\s*(\S+)/m.exec(files.get("setup.cfg") ?? "")?.[1];
  const isDynamic = list.parse(at(data, "project", "dynamic")).includes("version");
  const name = String(at(data, "project", "name"));
  const modules = typeof attribute === "string"
    ? [attribute.split(".").slice(0, -1).join("/")]
    : isDynamic
    ? [name.replaceAll("-", "_"), name.replace(/[-.]/g, "/")]
    : [];
  const paths = [
    at(data, "tool", "hatch", "version", "path"),
    at(data, "tool", "pdm", "version", "path"),
    ...[at(setuptools, "file")].flat(),
    ...modules.flatMap((it) => [it, `src/${it}`]).flatMap((it) => [`${it}.py`, `${it}/__init__.py`]),
  ];
  return [...new Set(paths.filter((path) => typeof path === "string").map((path) => joinPath(path)))];
}

function npmLockSites(files: VersionFiles): Placed[] {
  return NPM_LOCKS.flatMap((file) => {
    const lock = documentOf(files, file);
    return [["version"], ["packages", "", "version"]].flatMap((path) => place(file, lock?.site(path)));
  });
}

/** The entries of the named packages that come from the project itself, and not from a registry. */
function lockSites(files: VersionFiles, file: string, names: unknown[]): Placed[] {
  const lock = names.length > 0 ? documentOf(files, file) : undefined;
  return list.parse(at(lock?.data, "package")).flatMap((entry, index) => {
    const source = at(entry, "source");
    const isLocal = source === undefined || at(source, "editable") || at(source, "virtual");
    const own = isLocal && names.includes(at(entry, "name"))
      ? [lock?.site(["package", index, "version"])]
      : [];
    // Cargo adds the version to a reference when two packages have the name.
    const references = list.parse(at(entry, "dependencies")).map((reference, position) => {
      const [name = "", value, origin] = typeof reference === "string" ? reference.split(" ") : [];
      const site = lock?.site(["package", index, "dependencies", position]);
      return site && value && !origin && names.includes(name)
        ? { start: site.start + name.length + 1, value }
        : undefined;
    });
    return [...own, ...references].flatMap((site) => place(file, site));
  });
}

function mavenParentSites(files: VersionFiles): Placed[] {
  const root = /<artifactId>.*?<\/artifactId>/.exec(
    blanked(files.get("pom.xml") ?? "", /<parent>[^]*?<\/parent>/g),
  )?.[0];
  const isChild = (text: string): boolean =>
    !!root && !!/<parent>[^]*?<\/parent>/.exec(text)?.[0].includes(root);
  return [...files].filter(([file, text]) => file.endsWith("/pom.xml") && isChild(text))
    .flatMap(([file, text]) => place(file, siteOf(text, /<parent>[^]*?<version>(.*?)</d)));
}

/** The names of the crates that have the project's version, by folder: they inherit it, or are pinned to it. */
function ownCrates(files: VersionFiles, version: string): Map<string, unknown> {
  const root = documentOf(files, "Cargo.toml")?.data;
  const isShared = at(root, "workspace", "package", "version") === version;
  const isExcluded = picomatch(list.parse(at(root, "workspace", "exclude")).map((it) => `${it}/**`));
  const members = [...files.keys()].filter((file) => fileName(file) === "Cargo.toml" && !isExcluded(file))
    .map((file) => ({ folder: folderOf(file), data: documentOf(files, file)?.data }));
  const pinned = members.flatMap(({ folder, data }) =>
    cargoEntries(data).filter(({ entry }) => String(at(entry, "version")).replace(" ", "") === `=${version}`)
      .map(({ entry }) => joinPath(folder, String(at(entry, "path"))))
  );
  return new Map(members.flatMap(({ folder, data }) => {
    const isOwn = at(data, "package", "version", "workspace")
      ? isShared
      : at(data, "package", "version") === version && (folder === "" || pinned.includes(folder));
    return isOwn ? [[folder, at(data, "package", "name")]] : [];
  }));
}

/** Cargo refuses a path dependency whose stated version the crate no longer has. */
function crateRequirements(
  files: VersionFiles,
  crates: ReadonlyMap<string, unknown>,
  from: string,
  to: string,
): [Placed, string][] {
  if (crates.size === 0) return [];
  return [...files.keys()].filter((file) => fileName(file) === "Cargo.toml").flatMap((file) => {
    const document = documentOf(files, file);
    return cargoEntries(document?.data).flatMap(({ path, entry }): [Placed, string][] => {
      const [folder, site] = [at(entry, "path"), document?.site([...path, "version"])];
      if (!site || typeof folder !== "string" || !crates.has(joinPath(folderOf(file), folder))) return [];
      const isMet = semver.satisfies(to, site.value.replace(/^(?=\d)/, "^").replaceAll(",", " "));
      if (isMet && !site.value.endsWith(from)) return [];
      const [, operator = "", digits = to] = /^((?:>=|[=^~])?\s*)([\d.]+)$/.exec(site.value) ?? [];
      return [[{ ...site, file }, operator + to.split(".").slice(0, digits.split(".").length).join(".")]];
    });
  });
}
