// The outside packages that each kind of manifest asks for. The project's own packages are left out.
import { normalizeText } from "../../core/text.ts";
import { ancestors, fileName, folderOf, joinPath } from "../graph/paths.ts";
import { at, list, table } from "../project/data.ts";
import type { Path } from "./documents.ts";

export type Requirement = [name: string, spec: string];

/** The data of every JSON and TOML manifest in the tree, by path. */
type Manifests = ReadonlyMap<string, unknown>;

const NPM_SECTIONS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const CARGO_SECTIONS = ["dependencies", "dev-dependencies", "build-dependencies"];

export function requirementsOf(file: string, text: string, manifests: Manifests): Requirement[] {
  const name = fileName(file);
  const data = manifests.get(file);
  if (name === "package.json") return npm(data, manifests);
  if (name === "deno.json" || name === "deno.jsonc") return deno(data);
  if (name === "pyproject.toml") return pyproject(data);
  if (name === "Cargo.toml") return cargo(file, manifests);
  if (name === "go.mod") return goModules(normalizeText(text));
  return normalizeText(text).replaceAll("\\\n", " ").split("\n").flatMap(pythonRequirement);
}

function strings(value: unknown): Requirement[] {
  return Object.entries(table.parse(value)).filter((entry): entry is Requirement =>
    typeof entry[1] === "string"
  );
}

function npm(data: unknown, manifests: Manifests): Requirement[] {
  const hasWorkspaces = [...manifests.values()].some((manifest) => at(manifest, "workspaces"));
  const isMember = (name: string): boolean =>
    hasWorkspaces && [...manifests.values()].some((manifest) => at(manifest, "name") === name);
  return NPM_SECTIONS.flatMap((section) => strings(at(data, section)))
    .filter(([name, spec]) => !/^(?:workspace:|file:|link:|portal:|\.{0,2}\/)/.test(spec) && !isMember(name));
}

function deno(data: unknown): Requirement[] {
  return [at(data, "imports"), ...Object.values(table.parse(at(data, "scopes")))].flatMap(strings)
    .filter(([, target]) => /^(?:npm|jsr|https?):/.test(target));
}

/** One requirement as in PEP 508. Options, comments and paths give none. */
function pythonRequirement(line: unknown): Requirement[] {
  if (typeof line !== "string") return [];
  const text = line.replace(/(?:^|\s)#.*|\s--\w.*|;.*/s, "").trim();
  const [, url, egg] =
    /^(?:(?:-e|--editable)\s+)?((?:git\+\w+|https?):\S+?)(?:#egg=([\w.-]+).*)?$/.exec(text) ?? [];
  if (url) return [[egg ? pythonName(egg) : url.replace(/@[^@/]*$/, ""), url]];
  const [, name, spec = ""] = /^(\w[\w.-]*)\s*(?:\[.*?\]\s*)?([<>=!~(@].*)?$/.exec(text) ?? [];
  if (!name || /^@\s*(?:file:|[.{$])/.test(spec) || name.endsWith(".whl")) return [];
  return [[pythonName(name), spec.replace(/^@|[\s()]/g, "") || "*"]];
}

export function pythonName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

function pyproject(data: unknown): Requirement[] {
  const groups = (...keys: string[]): unknown[] => Object.values(table.parse(at(data, ...keys)));
  const lists = [
    at(data, "project", "dependencies"),
    ...groups("project", "optional-dependencies"),
    ...groups("dependency-groups"),
    ...groups("tool", "pdm", "dev-dependencies"),
    at(data, "tool", "uv", "dev-dependencies"),
    at(data, "build-system", "requires"),
  ];
  const poetry = [at(data, "tool", "poetry"), ...groups("tool", "poetry", "group")]
    .flatMap((group) => [at(group, "dependencies"), at(group, "dev-dependencies")])
    .flatMap((section) => Object.entries(table.parse(section)))
    .flatMap(([name, entry]) => [entry].flat().flatMap((each) => detailed(pythonName(name), each)));
  const local = Object.entries(table.parse(at(data, "tool", "uv", "sources")))
    .filter(([, source]) => at(source, "workspace") || at(source, "path")).map(([name]) => name);
  const own = ["python", String(at(data, "project", "name") ?? ""), ...local].map(pythonName);
  return [...lists.flatMap((it) => list.parse(it)).flatMap(pythonRequirement), ...poetry]
    .filter(([name]) => !own.includes(name));
}

/** An entry of Cargo or Poetry: a version, or a table that says where the package comes from. */
function detailed(name: string, entry: unknown): Requirement[] {
  if (typeof entry === "string") return [[name, entry]];
  const { path, git, url, version = "*", rev, tag, branch } = table.parse(entry);
  if (path !== undefined) return [];
  return [[name, git ? [git, rev ?? tag ?? branch].filter(Boolean).join("#") : String(url ?? version)]];
}

/** Every dependency entry of a Cargo.toml, with its place. */
export function cargoEntries(data: unknown): { name: string; path: Path; entry: unknown }[] {
  const targets = Object.keys(table.parse(at(data, "target"))).map((target) => ["target", target]);
  return [[], ["workspace"], ...targets].flatMap((scope) =>
    CARGO_SECTIONS.flatMap((section) =>
      Object.entries(table.parse(at(data, ...scope, section)))
        .map(([name, entry]) => ({ name, path: [...scope, section, name], entry }))
    )
  );
}

function cargo(file: string, manifests: Manifests): Requirement[] {
  const workspace = ancestors(folderOf(file))
    .map((folder) => at(manifests.get(joinPath(folder, "Cargo.toml")), "workspace")).find(Boolean);
  return cargoEntries(manifests.get(file)).flatMap(({ name, entry }) => {
    const resolved = at(entry, "workspace") ? at(workspace, "dependencies", name) : entry;
    return detailed(String(at(resolved, "package") ?? name), resolved);
  });
}

function goModules(text: string): Requirement[] {
  const required = new Map<string, string>();
  const replaced = new Map<string, string[]>();
  let block: string | undefined;
  for (const line of text.split("\n")) {
    const words = line.replace(/\/\/.*/, "").match(/[()]|[^\s"()]+/g) ?? [];
    if (words.at(-1) === "(") block = words[0];
    else if (words[0] === ")") block = undefined;
    else {
      const [verb, name, ...rest] = block ? [block, ...words] : words;
      // Indirect requirements are Go's lockfile.
      if (verb === "require" && name && rest[0] && !/\/\/\s*indirect\b/.test(line)) {
        required.set(name, rest[0]);
      }
      if (verb === "replace" && name) replaced.set(name, rest.slice(rest.indexOf("=>") + 1));
    }
  }
  return [...required].flatMap(([name, version]): Requirement[] => {
    const [source = name, used] = replaced.get(name) ?? [name, version];
    return used ? [[name, source === name ? used : `${source}@${used}`]] : [];
  });
}
