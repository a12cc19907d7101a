import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  covers,
  declaresDependencies,
  normalizeEntry,
  overlap,
  patternsOf,
  throughLinks,
  withLockfiles,
} from "./footprint.ts";

for (
  const [entry, inside, outside] of [
    ["./a.js", ["a.js"], ["src/a.js", "a.jsx", "axjs"]],
    ["src\\a.js", ["src/a.js"], ["a.js"]],
    ["src", ["src/a.js", "src/.env", "src/x/y.js"], ["src2/a.js", "lib/src/a.js"]],
    ["src/", ["src/a.js"], ["src2/a.js"]],
    ["./", ["a.js", "src/a.js"], []],
    ["src/**", ["src/a.js", "src/x/.y"], ["src2/a.js"]],
    ["src/**/*.js", ["src/a.js", "src/x/y/a.js", "src/.a.js"], ["a.js", "src/a.json", "src2/a.js"]],
    ["**/*.test.js", ["a.test.js", "src/a.test.js"], ["a.js"]],
    ["**/index.js", ["index.js", "src/index.js"], ["reindex.js"]],
    ["ui/account*.js", ["ui/account.js", "ui/account/page.js"], ["ui/page.js"]],
    ["src/*.{js,ts}", ["src/a.js", "src/a.ts"], ["src/a.css"]],
    ["src/{a,b}/", ["src/a/x.js", "src/b/y.js"], ["src/c/x.js"]],
    ["v[12]/a?.js", ["v1/ab.js"], ["v3/ab.js", "v1/a.js"]],
    ["app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/i/page.tsx"]],
    ["app/(shop)/[[...slug]]/*.tsx", ["app/(shop)/[[...slug]]/page.tsx"], ["app/shop/s/page.tsx"]],
    ["routes/$id/+page.*", ["routes/$id/+page.ts"], ["routes/$id/page.ts"]],
    ["!a.js", ["!a.js"], ["b.js"]],
    ["caf\u00e9/*.md", ["caf\u00e9/a.md", "cafe\u0301/a.md"], ["cafe/a.md"]],
  ] as const
) {
  Deno.test(`the footprint ${entry} means what its author meant`, () => {
    const footprint = [normalizeEntry(entry) ?? ""];
    assert.deepEqual([...inside, ...outside].filter((path) => covers(footprint, path)), inside);
  });
}

Deno.test("normalizeEntry refuses what is not among the repository's files", () => {
  for (const entry of ["/etc/hosts", "..", "a/../../b", "..\\a", "~/a", "C:\\a", ".git/hooks", "./.GIT"]) {
    assert.equal(normalizeEntry(entry), undefined, entry);
  }
  assert.equal(normalizeEntry("a//b/../.github/"), "a/.github/");
});

Deno.test("a manifest brings its lockfiles, beside it and above it", () => {
  assert.deepEqual(withLockfiles(["cli/go.mod", "constructor"]), [
    "cli/go.mod",
    "constructor",
    "go.sum",
    "cli/go.sum",
  ]);
  assert.deepEqual(["web/yarn.lock", "go.mod", "a.json"].map(declaresDependencies), [true, true, false]);
});

Deno.test("overlap names the narrower entry, and nothing for entries that are apart", () => {
  for (
    const [a, b, shared] of [
      ["src/**/*.js", "src/a.js", "src/a.js"],
      ["src/", "src/x/", "src/x/"],
      ["**/*.yml", ".github", ".github"],
      ["src/a.js", "src/b.js", undefined],
      ["src/*.js", "src/*.css", undefined],
      ["src/", "src2/", undefined],
      ["app/[id]/", "app/[slug]/", undefined],
    ] as const
  ) assert.deepEqual([overlap([a], [b]), overlap([b], [a])], [shared, shared], `${a} ${b}`);
});

function paths(folders: string[], files: string[]): fc.Arbitrary<string> {
  return fc.tuple(fc.array(fc.constantFrom(...folders), { maxLength: 2 }), fc.constantFrom(...files))
    .map(([above, name]) => [...above, name].join("/"));
}

const FOLDERS = ["a", "ab", "[id]", ".ci"];
const FILES = ["a.js", "ab.js", "b.ts"];
const entries = paths([...FOLDERS, "*", "**", "a*", "{a,ab}"], [
  ...FILES,
  ...FOLDERS,
  ...["*", "**", "*.js", "a*.js", "?.ts", "*.{js,ts}", "{a,{ab,c}}.js", "a[b].js", "a/"],
]);

Deno.test("entries that cover the same file overlap", async () => {
  const files = await fc.sample(paths(FOLDERS, FILES), { seed: 1, numRuns: 200 });
  await fc.assert(
    fc.property(
      entries,
      entries,
      (a, b) =>
        overlap([a], [b]) !== undefined || !files.some((file) => covers([a], file) && covers([b], file)),
    ),
    { seed: 1, numRuns: 3000 },
  );
});

Deno.test("patternsOf agrees with covers", async () => {
  await fc.assert(
    fc.property(
      entries,
      paths(FOLDERS, FILES),
      (entry, file) =>
        patternsOf([entry]).some((source) => new RegExp(source).test(file)) === covers([entry], file),
    ),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("any entry stays inside the repository and covers the file of its own name", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab1./\\*?[]{}(),!^$+|"-:é'), minLength: 1 });
  await fc.assert(
    fc.property(text, (given) => {
      const entry = normalizeEntry(given);
      return entry === undefined ||
        (!entry.startsWith("/") && !entry.split("/").includes("..") && covers([entry], entry));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

Deno.test("an entry that leads through links covers where they end, and a loop ends", () => {
  const links = { "CLAUDE.md": "AGENTS.md", "docs": "site/pages", "site": "www", "a": "b", "b": "a" };
  assert.deepEqual(throughLinks(["CLAUDE.md", "docs/*.md", "docs.txt", "a"], links), [
    "CLAUDE.md",
    "AGENTS.md",
    "docs/*.md",
    "site/pages/*.md",
    "www/pages/*.md",
    "docs.txt",
    "a",
    "b",
  ]);
});
