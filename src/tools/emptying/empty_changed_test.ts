import $ from "dax";
import assert from "node:assert/strict";
import { join } from "node:path";
import { findExecutable } from "../../exec/system/executable.ts";
import { applyEmptyings, findEmptyings } from "./empty_changed.ts";
import { withInlineTestsOf } from "./inline_tests.ts";

async function emptyChanged(path, before, after) {
  const emptyings = await findEmptyings(path, before, after);
  return emptyings.length > 0 ? applyEmptyings(after, emptyings) : undefined;
}

const names = async (path, before, after) =>
  (await findEmptyings(path, before, after)).map(({ name }) => name);

/** Empties all of `code`, adds `main`, and returns what the command prints. Skipped without the program. */
function runsEmptied(path, program, command, code, main, expected) {
  const ignore = !findExecutable(program);
  Deno.test(`emptied ${path} builds without warnings, and returns defaults`, { ignore }, async () => {
    const cwd = Deno.makeTempDirSync();
    using _cleanUp = { [Symbol.dispose]: () => Deno.removeSync(cwd, { recursive: true }) };
    Deno.writeTextFileSync(join(cwd, path), `${await emptyChanged(path, undefined, code)}\n${main}\n`);
    const { stdout } = await $`sh -c ${`exec 2>&1; ${command}`}`.cwd(cwd).env("NO_COLOR", "1").quiet()
      .noThrow();
    assert.equal(stdout.trim(), expected);
  });
}

runsEmptied(
  "cart.ts",
  "deno",
  "deno run -q --check cart.ts",
  `
const double = (n: number): number => n * 2;
const pair = (n: number) => ({ n });
function* prices(): Generator<number> { yield 1; }
async function load(): Promise<number> { return await 1; }
function save(): Promise<void> { throw new Error("é"); }
class Base { constructor(readonly id: number) {} }
class Cart extends Base {
  readonly items: number[];
  constructor() { super(7)
    this.items = [1]; }
  set size(n: number) { this.items.length = n; }
}`,
  "console.log(double(1), pair(1)?.n, [...prices()], await load(), await save().then(() => 0), new Cart().items);",
  "undefined undefined [] undefined 0 undefined",
);

runsEmptied(
  "cart.py",
  "python3",
  "python3 -W error cart.py",
  `
import contextlib
def total(prices):\r
\t"""Adds é."""\r
\tfor price in prices:\r
\t\treturn price\r
def short(): return 1
def prices():
    yield 1
@contextlib.contextmanager
def opened():
    yield 1
double = lambda n: n * 2
class Cart:
    def __len__(self):
        # Not yet.
        return 3`,
  "with opened() as it: print(total([1]), total.__doc__, short(), list(prices()), it, double(1), len(Cart()))",
  "None Adds é. None [] None None 0",
);

runsEmptied(
  "cart.go",
  "go",
  "go run cart.go",
  `package main
import ("fmt"; "net/url"; "strings")
func parse(url string) (*url.URL, error) { return nil, fmt.Errorf("%s", strings.ToUpper(url)) }
func first[T any](all []T) T { return all[0] }
func named() (n int) { n = 1; return }`,
  'func main() { _, err := parse(""); fmt.Println(err, first([]int{1}), named()) }',
  "<nil> 0 0",
);

runsEmptied(
  "cart.rs",
  "rustc",
  "rustc --edition 2021 cart.rs && ./cart",
  `#![deny(warnings)]
use std::cmp::max;
#[derive(Debug)] pub enum Kind { Sale(u8), Plain }
#[derive(Debug)] pub struct Cart { pub kind: Kind, pub items: Vec<u32> }
impl Cart { pub fn new(mut n: u32) -> Self { n += 1; Cart { kind: Kind::Sale(1), items: vec![max(n, 1)] } } }
pub fn parse(text: &str) -> Result<(u32, &str), std::num::ParseIntError> { Ok((text.parse()?, text)) }
pub fn prices() -> impl Iterator<Item = u32> { 1..3 }`,
  'fn main() { println!("{:?} {:?} {}", Cart::new(1), parse("x"), prices().count()); }',
  'Cart { kind: Plain, items: [] } Ok((0, "")) 2',
);

runsEmptied(
  "Cart.java",
  "javac",
  "javac -Xlint:all -Werror Cart.java && java Main",
  `
class Cart {
  final int size; final String name = "cart";
  Cart(int size) { super(); this.size = size; }
  Cart() { this(2); }
  char letter() { return 'a'; }
  boolean isFull() throws java.io.IOException { throw new java.io.IOException(); }
  record Price(int cents) { Price { if (cents < 0) throw new IllegalArgumentException(); } }
}`,
  `class Main { public static void main(String[] args) throws Exception { Cart cart = new Cart();
System.out.println(cart.size + " " + (int) cart.letter() + " " + cart.isFull() + " " + new Cart.Price(-1).cents()); } }`,
  "0 0 false -1",
);

runsEmptied(
  "cart.c",
  "gcc",
  "gcc -Wall -Wextra -Wdeclaration-after-statement -Werror cart.c && ./a.out",
  `#include <stdio.h>
#define PUBLIC(type) type
#define local static
struct price { int cents; };
local int helper(int n) { int new = n; return new; }
PUBLIC(const char *) name(void) { return "cart"; }
struct price price(int cents) { struct price it = { helper(cents) }; return it; }
local void reset(int *n) { *n = 0; }`,
  'int main(void) { int n = 5; reset(&n); printf("%d %d %d", n, name() == 0, price(3).cents); }',
  "5 1 0",
);

Deno.test("only the innermost function around a change is emptied, and a new one whole", async () => {
  const module = (inner, more = "") =>
    `(function () { function cart() { function add() { return ${inner}; } return add; } ${more} })();`;
  assert.deepEqual(await names("a.js", module(1), module(2)), ["cart.add"]);
  assert.deepEqual(await names("a.js", module(1), module(1, "const till = () => [1].map((n) => n);")), [
    "till",
  ]);
  assert.deepEqual(await names("a.js", undefined, module(1)), ["cart"]);
  const classes = (a, b) => `class A:\n  def f(s): return ${a}\nclass B:\n  def f(s): return ${b}\n`;
  assert.deepEqual(await names("a.py", classes(1, 2), classes(1, 1)), ["B.f"]);
});

Deno.test("data, comments and formatting leave nothing to empty", async () => {
  for (
    const [path, before, after] of [
      ["a.json", "{}", '{"a": 1}'],
      ["a.js", "const VAT = 19; const f = () => VAT;", "const VAT = 23; const f = () => VAT;"],
      [
        "a.tsx",
        "const f = a => g('x', a+1)",
        '\uFEFFconst f = (a) =>\r\n  // Why.\r\n  (g("x", a + 1,));\r\n',
      ],
      ["a.py", "def f():\n  return 'x'", 'def f():\n    """Why."""\n    return "x"  # So.\n'],
      [
        "a.rs",
        "fn f() {}",
        "fn f() {}\n#[cfg(test)]\n// Why.\nmod tests { fn helper() {} }\n#[test]\nfn t() {}",
      ],
    ]
  ) assert.equal(await emptyChanged(path, before, after), undefined, after);
});

Deno.test("brackets, indentation and the inside of strings are no formatting", async () => {
  for (
    const [path, before, after] of [
      ["a.js", "const f = () => (a + b) * c", "const f = () => a + b * c"],
      ["a.go", 'package a\nfunc f() string { return "a b" }', 'package a\nfunc f() string { return "a  b" }'],
      ["a.py", "def f():\n  if a:\n    b()\n    c()", "def f():\n  if a:\n    b()\n  c()"],
    ]
  ) assert.deepEqual(await names(path, before, after), ["f"], after);
});

Deno.test("emptyings that may break the tree are marked, and can be left out", async () => {
  const code = "def table(): return {1: 2}\ndef total(): return 1\nTABLE = table()\n";
  const safe = (await findEmptyings("a.py", undefined, code)).filter(({ mayBreak }) => !mayBreak);
  assert.equal(applyEmptyings(code, safe), code.replace("return 1", "return; return 1"));
  const [foreign] = await findEmptyings("a.rs", undefined, "fn open() -> File { todo!() }");
  assert.equal(foreign?.mayBreak, true);
});

Deno.test("withInlineTestsOf() swaps the tests, in nested modules too, and keeps the code", async () => {
  const file = (value, test) =>
    `fn f() -> u8 { ${value} }\n#[cfg(test)]\nmod tests { ${test} }\nmod inner {\n#[test]\nfn t() { ${test} }\n}\n` +
    `#[cfg(not(test))]\nfn g() { ${value}; }\n`;
  assert.equal(await withInlineTestsOf("a.rs", file(1, "old!();"), file(2, "new!();")), file(1, "new!();"));
  const tests = "#[cfg(test)]\nmod tests {}";
  assert.equal(
    await withInlineTestsOf("a.rs", "fn f() {}\n", `fn g() {}\n${tests}`),
    `fn f() {}\n\n${tests}\n`,
  );
  assert.equal(await withInlineTestsOf("a.rs", `fn f() {}\n${tests}`, "fn g() {}"), "fn f() {}\n");
  assert.equal(await withInlineTestsOf("a.rs", undefined, `fn g() {}\n${tests}`), `\n${tests}\n`);
  assert.equal(await withInlineTestsOf("a.py", "", ""), undefined);
});
