import assert from "node:assert/strict";
import * as fc from "fast-check";
import { treeOf } from "../../../tests/support/memory_tree.ts";
import { type BumpOptions, planBump, undoBump } from "./bump.ts";
import { versionImpact } from "./impact.ts";

type Files = Record<string, string>;
const OPTIONS: BumpOptions = {
  level: "minor",
  feature: "tags",
  title: "Tag notes",
  date: "2031-04-02T10:00:00Z",
  changes: [],
};

async function bumped(files: Files, options: Partial<BumpOptions> = {}): Promise<Files> {
  const bump = await planBump(treeOf(files), { ...OPTIONS, ...options });
  assert.ok("edits" in bump, JSON.stringify(bump));
  return { ...files, ...Object.fromEntries(bump.edits) };
}

async function undone(files: Files, before: Files, after: Files): Promise<Files> {
  const edits = await undoBump(treeOf(files), { before: treeOf(before), after: treeOf(after) });
  return { ...files, ...Object.fromEntries(edits) };
}

function mapped(files: Files, change: (text: string) => string): Files {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));
}

const asWindows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

/** § stands where the project's version is; a literal 2.3.1 is something else's. */
const PROJECTS: Record<string, Files> = {
  npm: {
    "package.json": '{\n\t"dependencies": {"a": "2.3.1"},\n\t"version" : "§"\n}',
    "package-lock.json":
      '{"version":"§","packages":{"":{"version":"§"},"node_modules/a":{"version":"2.3.1"}}}',
    "VERSION": "v§\n",
    "version.txt": "2.4.0\n",
  },
  deno: { "deno.jsonc": '{ // "version": "2.3.1"\n "version": "§", }' },
  uv: {
    "package.json": '{ "private": true, "version": "0.0.0" }',
    "pyproject.toml": "[tool.x]\nversion = '2.3.1'\n[project]\nname = 'My_App'\nversion = '§' # ours\n",
    "uv.lock":
      '[[package]]\nname = "a"\nversion = "2.3.1"\n[[package]]\nname = "my-app"\nversion = "§"\nsource = { editable = "." }\n',
    "src/my_app/__init__.py": '__version__ = "§"\n',
  },
  hatch: {
    "pyproject.toml": '[tool.hatch.version]\npath = "a/b/v.py"\n',
    "a/b/v.py": "__version__: str = '§'\n",
  },
  setuptools: {
    "setup.cfg": "[metadata]\nversion = attr: app.__version__\n",
    "app/__init__.py": '__version__ = "§"',
  },
  cargo: {
    "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\npackage.version = "§"\n',
    "a/Cargo.toml": '[package]\nname = "a"\nversion.workspace = true\n',
    "b/Cargo.toml":
      '[package]\nname = "b"\nversion = "2.3.1"\n[dependencies]\na = { path = "../a", version = "=§" }\n',
    "Cargo.lock":
      '[[package]]\nname = "a"\nversion = "§"\n[[package]]\nname = "b"\nversion = "2.3.1"\ndependencies = ["a §"]\n',
  },
  "lockstep Cargo": {
    "Cargo.toml":
      '[package]\nname = "a"\nversion = "§"\n[dependencies]\nb = { path = "b", version = "=§" }\n',
    "b/Cargo.toml": '[package]\nname = "b"\nversion = "§"\n',
    "c/Cargo.toml":
      '[package]\nname = "c"\nversion = "2.3.1"\n[dependencies.a]\npath = ".."\nversion = ">=§"\n',
  },
  "Python namespace": {
    "pyproject.toml": '[project]\nname = "shelf"\nversion = "§"\n',
    "src/town/library/__init__.py": '__version__ = "§"\n',
    "src/town/library/copied/__init__.py": '__version__ = "2.3.1"\n',
    "plugins/scan/pyproject.toml": "",
    "plugins/scan/scan/__init__.py": '__version__ = "2.3.1"\n',
  },
  "old-style Python namespace": {
    "pyproject.toml": '[project]\nname = "town.library"\ndynamic = ["version"]\n',
    "town/__init__.py": "",
    "town/library/__init__.py": '__version__ = "§"\n',
    "town/library/_version.py": '__version__ = "§"\n',
  },
  maven: {
    "pom.xml": "<parent><version>2.3.1</version></parent>\n<artifactId>top</artifactId><version>§</version>",
    "a/pom.xml": "<parent><artifactId>top</artifactId><version>§</version></parent>",
  },
  gradle: { "build.gradle.kts": 'plugins { id("a") version "2.3.1" }\nversion = "§"\n' },
};

for (const [name, project] of Object.entries(PROJECTS)) {
  Deno.test(`a bump of a ${name} project changes the version and no other byte, and is undone`, async () => {
    for (const files of [project, mapped(project, asWindows)]) {
      const [before, after] = [
        mapped(files, (it) => it.replaceAll("§", "2.3.1")),
        mapped(files, (it) => it.replaceAll("§", "2.4.0")),
      ];
      assert.deepEqual(await bumped(before), after);
      assert.deepEqual(await undone(after, before, after), before);
      const edited = (it: Files) => mapped(it, (text) => `${text}\n`);
      assert.deepEqual(await undone(edited(after), before, after), edited(before));
    }
  });
}

/** «» holds what the bump adds, and ‹› what it takes away. */
const CHANGELOGS: Files = {
  "Keep a Changelog":
    `# Changelog\n\n## [Unreleased]\n\n«## [2.4.0] - 2031-04-02\n\n### Added\n\n- Tag notes (tags)\n\n»## [2.3.1] - 2030-01-01 [YANKED]

### Fixed\n\n- Old\n\n[unreleased]: https://x.test/compare/v‹2.3.1›«2.4.0»...HEAD
«[2.4.0]: https://x.test/compare/v2.3.1...v2.4.0\n»[2.3.1]: https://x.test/tag/v2.3.1\n`,
  "unreleased notes":
    "## Unreleased\n«\n## 2.4.0\n»### Added\n* Mine\n«* Tag notes (tags)\n»\n### Fixed\n* Bug\n\n## 2.3.1\n### Added\n* Old\n",
  "only Unreleased": "# Log\n\n## [Unreleased]\n«\n## [2.4.0] - 2031-04-02\n\n- Tag notes (tags)\n»",
  "v and a name":
    "# Log\n\n```\n## 9.9.9\n```\n\n«## v2.4.0\n\n- Tag notes (tags)\n\n»## v2.3.1: Otter\n\n- Old",
  setext:
    "«2.4.0 / 2031-04-02\n==================\n\n  * Tag notes (tags)\n\n»2.3.1 / 2030-01-01\n==================\n\n  * Old\n",
  "dates in words":
    "«# Version 2.4.0 (April 2, 2031)\n- Tag notes (tags)\n\n»# Version 2.3.1 (March 3rd, 2030)\n- Old\n",
  conventional:
    "«## [2.4.0](https://x.test/compare/v2.3.1...v2.4.0) (2031-04-02)\n\n### Features\n\n* Tag notes (tags)\n\n»" +
    "## [2.3.1](https://x.test/compare/v2.3.0...v2.3.1) (2030-01-01)\n\n### Bug Fixes\n\n* Old\n",
  "oldest first": "## 2.3.0\n\n- Older\n\n## 2.3.1\n\n- Old\n«\n## 2.4.0\n\n- Tag notes (tags)\n»",
  "plain text": "«v2.4.0\n- Tag notes (tags)\n\n»v2.3.1\n- Old\n",
  "notes begun": "## 2.4.0\n\n- Mine\n«- Tag notes (tags)\n»\n## 2.3.1\n\n- Old\n",
  "a title alone": "# Changelog\n«\n## 2.4.0 - 2031-04-02\n\n- Tag notes (tags)\n»",
};
const project = (log: string): Files => ({ VERSION: "2.3.1", "CHANGELOG.md": log });
const unbumped = (log: string) => log.replace(/«[^»]*»|[‹›]/g, "");

for (const [name, log] of Object.entries(CHANGELOGS)) {
  Deno.test(`a changelog keeps its style, and gives its entry back after other edits: ${name}`, async () => {
    for (const saved of [(text: string) => text, asWindows]) {
      const [was, now] = [unbumped(log), log.replace(/‹[^›]*›|[«»]/g, "")];
      const before = project(saved(was));
      const after = await bumped(before);
      assert.equal(after["CHANGELOG.md"], saved(now));
      const edited = { ...after, "CHANGELOG.md": saved(`Read me.\n\n${now}`) };
      assert.deepEqual(await undone(edited, before, after), project(saved(`Read me.\n\n${was}`)));
    }
  });
}

Deno.test("a note written under the bump's heading outlives the undo and joins the next bump", async () => {
  for (const log of Object.values(CHANGELOGS).filter((it) => !it.startsWith("«v2"))) {
    const before = project(unbumped(log));
    const after = await bumped(before);
    const edited = mapped(after, (text) => text.replace("(tags)\n", "(tags)\n- Later\n"));
    const again = (await bumped(await undone(edited, before, after)))["CHANGELOG.md"] ?? "";
    assert.deepEqual([again.split("Later").length, again.split("Tag notes").length], [2, 2], again);
    assert.ok(again.indexOf("2.4.0") < again.indexOf("Later"), again);
  }
});

Deno.test("a version that someone has set since is not undone", async () => {
  assert.deepEqual(await undone({ VERSION: "3.0.0" }, { VERSION: "1.0.0" }, { VERSION: "1.1.0" }), {
    VERSION: "3.0.0",
  });
});

Deno.test("a changelog can be the only home of the version, and lists dependency changes", async () => {
  const changes = [{
    name: "package.json:a",
    from: "^1",
    to: "^2",
    kind: "bumped",
    severity: "major",
  }] as const;
  const old = "0.9.0\n~~~~~\n\n- Old\n";
  assert.deepEqual(await bumped({ "CHANGES.rst": old }, { changes }), {
    "CHANGES.rst": `0.10.0\n~~~~~~\n\n- Tag notes (tags)\n- Update \`a\` from \`^1\` to \`^2\`\n\n${old}`,
  });
});

Deno.test("projects that release another way, or not at all, are skipped with the reason", async () => {
  const VERSION = "1.0.0";
  const rows: [Files, RegExp][] = [
    [{ VERSION, ".changeset/config.json": "{}" }, /changesets/],
    [{ VERSION, ".github/workflows/r.yml": "- uses: googleapis/release-please-action@v4" }, /release-please/],
    [{ VERSION, "package.json": '{"devDependencies":{"semantic-release":"1"}}' }, /semantic-release/],
    [{ "pyproject.toml": "[tool.setuptools_scm]" }, /git tags/],
    [{ "go.mod": "module a", "CHANGELOG.md": "## v1.0.0" }, /git tags/],
    [{ "package.json": "{}" }, /no version/],
    [{ VERSION: "1.0.0-rc.1" }, /not a plain/],
    [{ VERSION: "2031.4.0" }, /not a plain/],
  ];
  for (const [files, reason] of rows) {
    assert.match(JSON.stringify(await planBump(treeOf(files), OPTIONS)), reason);
  }
});

Deno.test("whatever the title, bumps stack and the last can be undone", async () => {
  const title = fc.string({
    unit: fc.constantFrom("# ", "\n", "9.9.9", "```", "<!--", "$&", "a", "---", " "),
  });
  const level = fc.constantFrom("major", "minor", "patch");
  const logs = fc.constantFrom(...Object.values(CHANGELOGS));
  const property = fc.asyncProperty(logs, title, level, level, async (log, title, first, second) => {
    const before = await bumped(project(unbumped(log)), { title, level: first });
    const after = await bumped(before, { title, level: second });
    const edited = (files: Files) => ({ ...files, "CHANGELOG.md": `Read me.\n\n${files["CHANGELOG.md"]}` });
    assert.ok(after["CHANGELOG.md"]?.includes(after.VERSION ?? "?"));
    assert.deepEqual(await undone(edited(after), before, after), edited(before));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

Deno.test("versionImpact reads the plan's line as people write it", () => {
  const rows = {
    "# Plan\r\nversion-impact: PATCH": "patch",
    "- **VERSION-IMPACT:** `major`": "major",
    "```\nVERSION-IMPACT: major\n```\nVERSION-IMPACT: patch": "patch",
    "VERSION-IMPACT: majority": "minor",
    "": "minor",
  };
  for (const [plan, level] of Object.entries(rows)) assert.equal(versionImpact(plan), level, plan);
});

Deno.test("a changelog in another encoding is left alone, since writing it would garble its old entries", async () => {
  const latin1 = new TextDecoder().decode(
    Uint8Array.from("## 2.3.1\n\n- By José\n", (it) => it.charCodeAt(0)),
  );
  const tree = treeOf({ "VERSION": "2.3.1\n", "CHANGELOG.md": latin1 });
  assert.deepEqual(await planBump(tree, OPTIONS), { skipped: "CHANGELOG.md is not UTF-8 text" });
});

Deno.test("a release that takes in an unreleased break is never a patch", async () => {
  const released = async (notes: string, version = "1.4.2") => {
    const log = `# Changelog\n\n## Unreleased\n\n${notes}\n\n## ${version}\n\n- BREAKING: long ago\n`;
    return (await bumped({ VERSION: version, "CHANGELOG.md": asWindows(log) }, { level: "patch" })).VERSION;
  };
  const breaks = [
    "- BREAKING: no dates",
    "- **Breaking:** no dates",
    "- No dates (breaking)",
    "- feat(api)!: no dates",
    "### Removed\n\n- `lend()`",
    "### ⚠ Breaking Changes\n\n- No dates",
  ];
  for (const notes of breaks) assert.equal(await released(notes), "2.0.0", notes);
  const harmless = [
    "- A non-breaking change",
    "- Stop breaking long lines",
    "### Removed\n\n### Fixed\n\n- Removed a typo",
    "### Breaking changes\n\n- None",
    "<!-- Mark each BREAKING change -->",
  ];
  for (const notes of harmless) assert.equal(await released(notes), "1.4.3", notes);
  assert.equal(await released("- BREAKING: no dates", "0.4.2"), "0.5.0");
});
