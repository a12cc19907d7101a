import assert from "node:assert/strict";
import { plainText, toneOf, widthOf } from "../../views/text/lines.ts";
import { TextField } from "./text_field.ts";

Deno.test("the cursor moves and deletes by what a person sees as one character", () => {
  const field = new TextField("a👩‍💻e\u0301");
  field.left();
  field.backspace();
  field.insert("注");
  assert.equal(field.text, "a注e\u0301");
  field.delete();
  field.home();
  field.backspace();
  assert.equal(field.text, "a注");
});

Deno.test("pasted line ends become plain ones, and escape codes are dropped", () => {
  assert.equal(new TextField("one\r\ntwo\r\x1b[31mthree").text, "one\ntwo\nthree");
});

Deno.test("lines and words are moved over and deleted", () => {
  const field = new TextField("one two\nthree four");
  field.up();
  field.deleteWord();
  field.down();
  field.deleteLine();
  assert.equal(field.text, "one \n");
});

Deno.test("a long text shows the rows around the cursor, within the width", () => {
  const field = new TextField(`${"注文 order ".repeat(20_000)}end`);
  const lines = field.lines(20, 3);
  assert.equal(lines.length, 3);
  assert.ok(lines.every((line) => widthOf(line) <= 20));
  assert.match(plainText(lines), /end$/);
  assert.ok(lines[2].some((span) => toneOf(span) === "selected"));
});
