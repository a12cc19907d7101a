import assert from "node:assert/strict";
import { edgesOf } from "../../../../tests/support/code_repository.ts";

async function assertEdges(files, expected) {
  assert.deepEqual(await edgesOf(files), expected.toSorted());
}

Deno.test("TypeScript: every form of import, and none from comments or strings", async () => {
  const targets = "a.ts b.tsx c/index.ts d.ts e.cjs f.mts g.d.ts h.json i.css j.js k.ts l.ts".split(" ");
  await assertEdges({
    ...Object.fromEntries([...targets, "a.js", "no.ts"].map((path) => [path, ""])),
    "main.ts": `/// <reference path="g.d.ts" />
      import a from "./a.js"; import type { B } from "./b"; import * as c from "./c";
      import d = require("./d"); const e = require("./e.cjs"); await import("./f.mjs");
      import h from "./h.json" with { type: "json" }; import "./i.css?inline"; export * from "./j";
      type K = import("./k").K;
      import fs from "node:fs"; import gone from "./gone"; import up from "../../no";
      // import no from "./no";
      const text = 'import no from "./no"';
export type * from "./l";`,
  }, targets.map((path) => `main.ts -> ${path}`));
});

Deno.test("TypeScript: imports survive a file that is half edited", async () => {
  await assertEdges({
    "a.ts": "",
    "b.ts": "",
    "main.ts": `import a from "./a";\nfunction f( { if (\nexport {\n  b,\n} from "./b";\n`,
  }, ["main.ts -> a.ts", "main.ts -> b.ts"]);
});

Deno.test("TypeScript: paths and baseUrl come from the nearest tsconfig and what it extends", async () => {
  await assertEdges({
    "config/base.json": "",
    "tsconfig.base.json":
      `\uFEFF{ // shared\r\n"compilerOptions": { "paths": { "@/*": ["gone/*", "lib/*"], "@/deep/*": ["deep/*"], }, } }`,
    "app/tsconfig.json": { extends: "../tsconfig.base" },
    "app/main.ts": `import "@/a"; import "@/deep/b"; import "own";`,
    "web/jsconfig.json": { compilerOptions: { baseUrl: "src" } },
    "web/src/main.jsx": `import "own"; import "@/a"; export default () => <p />;`,
    "loop/tsconfig.json": { extends: "./tsconfig.json" },
    "loop/main.ts": `import "own";`,
    ...{ "web/src/own.js": "", "lib/a.ts": "", "lib/deep/b.ts": "", "deep/b.ts": "" },
  }, ["app/main.ts -> lib/a.ts", "app/main.ts -> deep/b.ts", "web/src/main.jsx -> web/src/own.js"]);
});

Deno.test("TypeScript: a tsconfig extends a file of any name, or what a workspace package offers", async () => {
  const parents = {
    file: "../config/first",
    subpath: "@town/presets/web.json",
    field: "@town/presets",
    exported: ["@town/absent", "@town/mapped/web"],
    linked: "../node_modules/@town/presets/web.json",
  };
  await assertEdges({
    "package.json": { workspaces: ["packages/*"] },
    "config/first.json": { extends: "./second.jsonc" },
    "config/second.jsonc":
      '{ "extends": "./first", "compilerOptions": { "paths": { "~/*": ["../shop/*"] } } }',
    "packages/presets/package.json": { name: "@town/presets", tsconfig: "web.json" },
    "packages/presets/web.json": { compilerOptions: { baseUrl: "../..", paths: { "~/*": ["shop/*"] } } },
    "packages/mapped/package.json": { name: "@town/mapped", exports: { "./web": "./all/browser.json" } },
    "packages/mapped/all/browser.json": { extends: "@town/presets/web" },
    "shop/price.ts": "",
    ...Object.fromEntries(
      Object.entries(parents).flatMap(([app, parent]) => [
        [`${app}/tsconfig.json`, { extends: parent }],
        [`${app}/cart.ts`, 'import "~/price";'],
      ]),
    ),
  }, Object.keys(parents).map((app) => `${app}/cart.ts -> shop/price.ts`));
});

Deno.test("TypeScript: ${configDir} is the folder of the config in use, and SvelteKit's $lib is known", async () => {
  await assertEdges({
    "presets/web.json": {
      compilerOptions: { baseUrl: "${configDir}/lib", paths: { "@/*": ["${configDir}/src/*"] } },
    },
    "web/tsconfig.json": { extends: "../presets/web.json" },
    "web/main.ts": 'import "@/a"; import "b";',
    "kit/tsconfig.json": { extends: "./.svelte-kit/tsconfig.json" },
    "kit/main.ts": 'import "$lib/c";',
    ...{ "web/src/a.ts": "", "web/lib/b.ts": "", "kit/src/lib/c.ts": "" },
  }, ["web/main.ts -> web/src/a.ts", "web/main.ts -> web/lib/b.ts", "kit/main.ts -> kit/src/lib/c.ts"]);
});

Deno.test("TypeScript: workspace packages lead to their source", async () => {
  await assertEdges(
    {
      "package.json": { workspaces: ["packages/*"] },
      "packages/ui/package.json": {
        name: "@shop/ui",
        exports: { ".": "./dist/index.js", "./*": "./dist/parts/*.js" },
      },
      "packages/db/package.json": { name: "db", main: "lib/db.js" },
      "packages/app/package.json": { name: "app", imports: { "#env": "./env.js" } },
      "packages/app/main.ts":
        `import "@shop/ui"; import "@shop/ui/button"; import "db"; import "#env"; import "react";`,
      "test/fixtures/react/package.json": { name: "react" },
      "test/fixtures/react/index.js": "",
      ...{ "packages/ui/src/index.ts": "", "packages/ui/src/parts/button.tsx": "" },
      ...{ "packages/db/src/db.ts": "", "packages/app/env.ts": "" },
    },
    ["ui/src/index.ts", "ui/src/parts/button.tsx", "db/src/db.ts", "app/env.ts"].map((path) =>
      `packages/app/main.ts -> packages/${path}`
    ),
  );
});

Deno.test("TypeScript: a deno.json import map", async () => {
  await assertEdges({
    "deno.json": { imports: { "~/": "./src/", zod: "npm:zod" } },
    "main.ts": `import "~/a.ts"; import "zod";`,
    "src/a.ts": "",
  }, ["main.ts -> src/a.ts"]);
});

Deno.test("re-exports are followed name by name, through stars, renames and cycles", async () => {
  await assertEdges({
    "main.ts": `import { one, second, own } from "./index";`,
    "index.ts": `export * from "./inner"; export { two as second } from "./two"; export const own = 1;`,
    "inner.ts": `export * from "./one"; export * from "./unused"; export * from "./index";`,
    "one.ts": "export function one() {}",
    "two.ts": "export class two {}",
    "unused.ts": "export const own = 2;",
  }, [
    "main.ts -> index.ts",
    "main.ts -> inner.ts via index.ts",
    "main.ts -> one.ts via index.ts inner.ts",
    "main.ts -> two.ts via index.ts",
    ...["index.ts -> inner.ts", "index.ts -> two.ts"],
    ...["inner.ts -> one.ts", "inner.ts -> unused.ts", "inner.ts -> index.ts"],
  ]);
});

Deno.test("Python: relative, absolute, src layout, namespace packages and __init__", async () => {
  await assertEdges({
    "pyproject.toml": "",
    "src/shop/__init__.py": "from .cart import Cart",
    "src/shop/cart.py":
      "import json\nfrom . import tax\nclass Cart:\n  def f(self):\n    import shop.db.rows as r",
    "src/shop/db/rows.py": "from ..tax import (\n  RATE,\n)",
    "src/shop/tax.py": "RATE = 1",
    "src/shop/json.py": "",
    "tests/test_cart.py": "from shop import Cart\nimport helpers",
    "tests/helpers.py": "",
  }, [
    "src/shop/__init__.py -> src/shop/cart.py",
    "src/shop/cart.py -> src/shop/tax.py",
    "src/shop/cart.py -> src/shop/db/rows.py",
    "src/shop/db/rows.py -> src/shop/tax.py",
    "tests/test_cart.py -> src/shop/__init__.py",
    "tests/test_cart.py -> src/shop/cart.py via src/shop/__init__.py",
    "tests/test_cart.py -> tests/helpers.py",
  ]);
});

Deno.test("Go: modules, aliases, blank imports and files of one package", async () => {
  await assertEdges({
    "svc/go.mod": "module example.com/shop\r\n",
    "svc/main.go":
      `package main\nimport (\n"fmt"\ns "example.com/shop/store"\n_ "example.com/shop/driver"\n"example.com/shopping/store"\n)
      func main() { fmt.Println(s.Open(), helper()) }`,
    "svc/helper.go": "package main\nfunc helper() int { return 1 }",
    "svc/store/open.go": "package store\nfunc Open() *DB { return nil }",
    "svc/store/db.go": "package store\ntype DB struct{}",
    "svc/store/open_test.go": "package store\nfunc TestOpen() { Open() }",
    "svc/driver/driver.go": "package driver\nfunc init() {}",
  }, [
    ...["store/open.go", "driver/driver.go", "helper.go"].map((path) => `svc/main.go -> svc/${path}`),
    "svc/store/open.go -> svc/store/db.go",
    "svc/store/open_test.go -> svc/store/open.go",
  ]);
});

Deno.test("Rust: mod, use, paths in code, #[path] and workspace crates", async () => {
  await assertEdges({
    "core/Cargo.toml": '[package]\nname = "shop-core"',
    "core/src/lib.rs": `mod db; pub mod cart; #[path = "other.rs"] mod tax; pub use db::Row;`,
    "core/src/db/mod.rs": "pub struct Row;",
    "core/src/cart.rs": "mod line; use crate::{db::{self, Row}}; use std::fmt; mod tests { use super::*; }",
    "core/src/cart/line.rs": "fn f() { super::super::tax::rate(); }",
    "core/src/other.rs": "pub fn rate() {}",
    "cli/Cargo.toml": "not = [toml",
    "cli/src/main.rs": "use shop_core::Row;",
  }, [
    ...["db/mod.rs", "cart.rs", "other.rs"].map((path) => `core/src/lib.rs -> core/src/${path}`),
    "core/src/cart.rs -> core/src/cart/line.rs",
    "core/src/cart.rs -> core/src/db/mod.rs",
    "core/src/cart/line.rs -> core/src/other.rs",
    "cli/src/main.rs -> core/src/lib.rs",
    "cli/src/main.rs -> core/src/db/mod.rs via core/src/lib.rs",
  ]);
});

Deno.test("Rust: modules that a cfg macro declares", async () => {
  await assertEdges({
    "lib.rs":
      "cfg_net! {\n    pub mod tcp;\n}\ncfg_if::cfg_if! {\n    if #[cfg(unix)] {\n        mod unix;\n    } else {\n        mod other;\n    }\n}\n",
    "tcp.rs": "use crate::unix::Socket;",
    ...{ "unix.rs": "", "other.rs": "" },
  }, ["lib.rs -> tcp.rs", "lib.rs -> unix.rs", "lib.rs -> other.rs", "tcp.rs -> unix.rs"]);
});

Deno.test("Java: single, static and wildcard imports, and the file's own package", async () => {
  const type = (name) =>
    `package ${name.slice(0, name.lastIndexOf("."))}; public class ${name.split(".").at(-1)} {}`;
  await assertEdges({
    "Main.java":
      `package com.shop; import com.db.Row.Cell; import static com.util.Text.trim; import com.pay.*;
      class Main { Card card; com.far.Away away; void f() { Cart.of(); } }`,
    ...{
      "Row.java": type("com.db.Row"),
      "Text.java": type("com.util.Text"),
      "Card.java": type("com.pay.Card"),
    },
    ...{
      "Cash.java": type("com.pay.Cash"),
      "Cart.java": type("com.shop.Cart"),
      "Away.java": type("com.far.Away"),
    },
    "elsewhere/Cart.java": type("com.other.Cart"),
  }, ["Row", "Text", "Card", "Cart", "Away"].map((name) => `Main.java -> ${name}.java`));
});
