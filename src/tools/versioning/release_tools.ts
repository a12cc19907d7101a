// Projects whose versions are made by something else, which a bump by hand would fight.
import type { Tree } from "../../core/tree.ts";

/** Each tool, the files that give it away, and the words that do in a manifest or workflow. */
const TOOLS: { name: string; file?: RegExp; text?: RegExp }[] = [
  { name: "changesets", file: /^\.changeset\/config\.json$/, text: /"@changesets\/cli"\s*:/ },
  {
    name: "release-please",
    file: /^(?:\.github\/)?\.?release-please[\w-]*\.(?:json|ya?ml)$/,
    text: /release-please-action/,
  },
  {
    name: "semantic-release",
    file: /^(?:\.releaserc(?:\.\w+)?|release\.config\.[cm]?[jt]s)$/,
    text:
      /"semantic-release"\s*:|^\[tool\.semantic_release\b|(?:npx|run:|uses:).*semantic-release|-semantically-released/m,
  },
  { name: "release-it", file: /^\.release-it\.\w+$/, text: /"release-it"\s*:/ },
  {
    name: "standard-version",
    file: /^\.versionrc/,
    text: /"(?:standard-version|commit-and-tag-version)"\s*:/,
  },
  { name: "Lerna", file: /^lerna\.json$/ },
  { name: "release-plz", file: /^\.?release-plz\.toml$/, text: /uses:.*release-plz/ },
  { name: "Commitizen", file: /^\.?cz\.toml$/, text: /^\[tool\.commitizen\]/m },
  { name: "bumpversion", file: /^\.bumpversion\.(?:cfg|toml)$/, text: /^\[(?:tool\.)?bumpversion\]/m },
  { name: "Towncrier", file: /^towncrier\.toml$/, text: /^\[tool\.towncrier\]/m },
  {
    name: "git tags",
    file: /^(?:GitVersion\.yml|versioneer\.py)$/,
    text:
      /setuptools[-_]scm|hatch-vcs|(?:poetry|uv)-dynamic-versioning|\bsource\s*=\s*["'](?:scm|vcs)["']|axion-release|palantir\.git-version/,
  },
];

const TELLING =
  /^(?:package\.json|pyproject\.toml|setup\.(?:cfg|py)|build\.gradle(?:\.kts)?|\.github\/workflows\/[^/]+\.ya?ml)$/;

/** The name of what makes this project's releases, if anything does. */
export async function releaseTool(tree: Tree): Promise<string | undefined> {
  const texts = await tree.read(tree.paths.filter((path) => TELLING.test(path)));
  const uncommented = [...texts.values()].map((text) =>
    text.replace(/^\uFEFF/, "").replace(/^[ \t]*#.*/gm, "")
  );
  return TOOLS.find(({ file, text }) =>
    tree.paths.some((path) => file?.test(path)) || uncommented.some((content) => text?.test(content))
  )?.name;
}
