import assert from "node:assert/strict";
import MarkdownIt from "markdown-it";
import { HarnessError } from "../../core/error.ts";
import { parseCommand } from "./commands.ts";
import { renderComment } from "./comment.ts";
import { visibleText } from "./markdown.ts";
import { Memory } from "./memory.ts";

Deno.test("a command is at the start of a comment, and not quoted or mentioned", () => {
  assert.deepEqual(parseCommand("\uFEFF /Harness Reject  Too\r\nlong\r\n"), {
    verb: "reject",
    words: "Too\nlong",
  });
  for (
    const body of ["> /harness approve", "`/harness approve`", "Do not\n/harness approve", "/harnessapprove"]
  ) {
    assert.equal(parseCommand(body), undefined, body);
  }
});

Deno.test("what GitHub does not draw is removed, and code is kept", () => {
  const code = "`<!-- a -->`\n```html\n<!-- b -->\n```";
  assert.equal(
    visibleText(`${code}\nSeen<!-- x\ny -->\u{E0041}.\n[//]: # (z)\n<!-- never closed`),
    `${code}\nSeen.`,
  );
});

Deno.test("an agent's words in the comment are no markup, link or mention", () => {
  const words = "@ada #1 ![x](http://a.example/x) <img src=x> <!--\n```\n</details>\n# Approved";
  const ask = { question: words, evidence: [words], actions: [] };
  const html = new MarkdownIt({ html: true }).render(
    renderComment({ id: "f", standing: "waits.", ask, documents: [[words, words]], notes: [words] }),
  );
  const drawn = html.replace(/<pre>[^]*?<\/pre>/g, "").replace("<!-- agent-harness -->", "");
  assert.doesNotMatch(drawn, /@ada|#1|<img|<a |<h1|<!--|http:\/\//);
  assert.equal(drawn.match(/<\/details>/g).length, 1);
});

Deno.test("an order is carried out once, wherever a kill comes", async () => {
  for (const killed of ["before", "after"]) {
    const [lines, entries] = [[], [{ by: "ada" }]];
    const restart = () => new Memory({ lines, append: (line) => lines.push(line) }, () => {});
    const feature = { refresh() {}, entries: () => entries };
    const order = (fate?) => ({
      key: "comment 1",
      number: 1,
      title: "revise",
      by: "ada",
      feature,
      carryOut() {
        if (fate !== "before") entries.push({ by: "ada" });
        if (fate) throw new HarnessError("operational", "Killed");
      },
    });
    await assert.rejects(restart().once(order(killed)), /Killed/);
    await restart().once(order());
    await restart().once(order());
    assert.deepEqual([entries.length, restart().notes.get(1)], [2, "revise: done"], killed);
  }
});
