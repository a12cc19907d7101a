import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { CLAUDE_MD, findBlock } from "./block.ts";

Deno.test("finding the block of a damaged CLAUDE.md loses none of the text around it", () =>
  fuzz(
    ["# Notes\n<!-- harness:begin v1 sha256:ab -->\nUse it.\n<!-- harness:end -->\nMore.\n"],
    (text) => findBlock(CLAUDE_MD, text),
    (block, text) => assert.equal(block ? block.head + block.text + block.tail : text, text),
  ));
