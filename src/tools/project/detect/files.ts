// The files that detection looks at, read once so that each toolchain can ask freely.
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { salvageJson } from "../../../core/documents/json_file.ts";
import { normalizeText } from "../../../core/text.ts";
import type { Tree } from "../../../core/tree.ts";
import { FOREIGN } from "../data.ts";

/** Nothing further down, in folders, has a say in how the project is checked. */
export const DEPTH = 5;

export const PIP_REQUIREMENTS = /^(?:(?:tests?\/)?[^/]*requirements[^/]*|requirements\/[^/]+)\.txt$/;

/** Each counts from the top, and from a folder that may hold a project of its own. */
const READ = [
  /^(?:package\.json|deno\.jsonc?|composer\.json|CMakePresets\.json|Gemfile|Rakefile|[^/]+\.gemspec)$/,
  /^(?:pyproject\.toml|Pipfile|setup\.(?:cfg|py)|(?:tox|\.?mypy)\.ini|(?:uv|poetry)\.lock|\.?pytest\.ini)$/,
  /^(?:[^/]+\/)?(?:manage|[^/]+\/settings)\.py$/,
  PIP_REQUIREMENTS,
  /^(?:(?:GNU)?makefile|\.?justfile|taskfile(?:\.dist)?\.ya?ml)$/i,
  /^(?:\.github\/workflows\/[^/]+\.ya?ml|\.gitlab-ci\.yml)$/,
  /^(?:(?:scripts?|bin|ci|tools)\/)?(?:run[-_]?)?tests?(?:\.sh)?$/,
  /^(?:[^/]+\/)?CMakeLists\.txt$|^cmake\/[^/]+\.cmake$|\.(?:cs|fs|vb)proj$/,
];

export class ProjectFiles {
  private constructor(private readonly paths: string[], private readonly texts: Map<string, string>) {}

  static async of(tree: Tree): Promise<ProjectFiles> {
    const paths = tree.paths.filter((path) => path.split("/").length <= DEPTH + 1 && !FOREIGN.test(path));
    const isRead = (path: string): boolean =>
      [0, 1, 2].map((depth) => path.split("/").slice(depth).join("/"))
        .some((rest) => READ.some((it) => it.test(rest)));
    return new ProjectFiles(paths, await tree.read(paths.filter(isRead)));
  }

  /** As seen from a folder one or two down. */
  within(folder: string): ProjectFiles {
    const paths = this.paths.filter((path) => path.startsWith(`${folder}/`));
    const rest = (path: string): string => path.slice(folder.length + 1);
    return new ProjectFiles(paths.map(rest), new Map(paths.map((path) => [rest(path), this.text(path)])));
  }

  /** The first of these that is there. A folder is named with a closing "/". */
  first(...names: string[]): string | undefined {
    return names.find((name) =>
      this.paths.some((it) => name.endsWith("/") ? it.startsWith(name) : it === name)
    );
  }

  matching(pattern: RegExp): string[] {
    return this.paths.filter((path) => pattern.test(path));
  }

  text(path = ""): string {
    return normalizeText(this.texts.get(path) ?? "");
  }

  /** TOML, YAML or JSON, by the name. A broken file says nothing: its own tool will report it. */
  data(path = ""): unknown {
    try {
      if (path.endsWith(".toml")) return parseToml(this.text(path));
      if (/\.ya?ml$/.test(path)) return parseYaml(this.text(path), { logLevel: "error", merge: true });
      return salvageJson(this.text(path));
    } catch {
      return undefined;
    }
  }

  /** The value of a key in an INI file, with its continuation lines. */
  setting(path: string, section: string, key: string): string | undefined {
    const body = this.text(path).split(/^(?=\[)/m).find((part) => part.startsWith(`[${section}]`));
    return new RegExp(`^${key}[ \\t]*[=:](.*(?:\\n[ \\t].*)*)`, "m").exec(body ?? "")?.[1]?.trim();
  }
}
