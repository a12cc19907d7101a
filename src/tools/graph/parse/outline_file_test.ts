import assert from "node:assert/strict";
import * as fc from "fast-check";
import { qualifiedName } from "../outline.ts";
import { outlineFile } from "./outline_file.ts";

const SAMPLES = {
  typescript: [
    `/**\n * Docs.\n */\nexport function a(x: 1): 1;\nexport function a(x) { function hidden() {} }
    class B { m() {} n = () => {}; }\ninterface C {}\ntype D = 1;\nexport const e = () => 1, f = 2;`,
    "function a:5, class B:6, method B.m:6, method B.n:6, interface C:7, type D:8, function e:9, variable f:9",
  ],
  tsx: ["export const A = () => <b>{x}</b>;", "function A:1"],
  javascript: ["const fs = require('fs');\nexports.a = function () {};", "function a:2"],
  python: [
    "A = 1\n@wrap\nclass B:\n  async def c(self):\n    d = 1",
    "variable A:1, class B:3, method B.c:4",
  ],
  go: [
    "package p\ntype A struct{}\nfunc (a *A) B() {}\nfunc C() { var d int }",
    "type A:2, method A.B:3, function C:4",
  ],
  rust: ["struct A<T>(T);\nimpl<T> A<T> { fn b() {} }\ntrait C {}", "type A:1, method A.b:2, interface C:3"],
  java: ["class A {\n  @Override\n  void b() {}\n}", "class A:1, method A.b:3"],
  plain: [
    "class Cart\n  def self.total(x)\n# def no\nstatic int add(int a) {\n  return add(a,\nCREATE TABLE loans (",
    "class Cart:1, function total:2, function add:4, type loans:6",
  ],
};

for (const [language, [source, expected]] of Object.entries(SAMPLES)) {
  Deno.test(`outlineFile() finds the definitions of ${language}, however the file was saved`, async () => {
    const outline = await outlineFile(language, source);
    assert.equal(
      outline.definitions.map((it) => `${it.kind} ${qualifiedName(it)}:${it.line}`).join(", "),
      expected,
    );
    assert.deepEqual(await outlineFile(language, `\uFEFF${source.replaceAll("\n", "\r\n")}`), outline);
  });
}

Deno.test("outlineFile() gives a signature on one line, and the names that are called", async () => {
  const source =
    "const é = '😀';\nexport function send(\n  to: string, // who\n): void {\n  this.queue.push(new Mail(to));\n}\n";
  const { links, definitions: [, send] } = await outlineFile("typescript", source);
  assert.deepEqual([send.signature, send.calls], ["export function send(to: string): void", [
    "push",
    "Mail",
  ]]);
  assert.deepEqual([send.line, send.endLine, links.lines], [2, 6, 6]);
});

Deno.test("outlineFile() keeps its lines within any mangled source", async () => {
  const pieces = Object.values(SAMPLES).flatMap(([source]) => source.split(/(?=\W)/));
  const source = fc.array(fc.constantFrom(...pieces, "import ", "use ", "from ", '"', "::"), {
    maxLength: 60,
    size: "max",
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.keys(SAMPLES)), source, async (language, parts) => {
      const { links, definitions } = await outlineFile(language, parts.join(""));
      assert.equal(links.definitionCount, definitions.length);
      for (const { line } of [...definitions, ...links.imports]) {
        assert.ok(line >= 1 && line <= links.lines + 1);
      }
    }),
    { seed: 1, numRuns: 400 },
  );
});

Deno.test("outlineFile() skips a file that nests deeper than the stack", async () => {
  const { links } = await outlineFile("rust", `use a::${"{".repeat(9000)}b${"}".repeat(9000)};`);
  assert.equal(links.skipped, "unparsable");
});
