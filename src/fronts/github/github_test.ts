import assert from "node:assert/strict";
import MarkdownIt from "markdown-it";
import { HarnessError } from "../../core/error.ts";
import { parseCommand } from "./commands.ts";
import { renderComment } from "./comment.ts";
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

Deno.test("an agent's words in the comment are no markup, link or mention", () => {
  const words =
    "@maintainer #1 ![x](http://a.example/x) <img src=x> <!--\n```\n``\0``\n</details>\n# Approved";
  const ask = { question: words, evidence: [words], actions: [] };
  const html = new MarkdownIt({ html: true }).render(
    renderComment({ id: "f", standing: "waits.", ask, documents: [[words, words]], notes: [words] }),
  );
  const drawn = html.replace(/<pre>[^]*?<\/pre>/g, "").replace("<!-- agent-harness -->", "");
  assert.doesNotMatch(drawn, /@maintainer|#1|<img|<a |<h1|<!--|http:\/\//);
  assert.equal(drawn.match(/<\/details>/g).length, 1);
});

Deno.test("an order is carried out once, wherever a kill or a failure comes, and whatever follows it", async () => {
  for (const fate of ["killed", "failed"]) {
    for (const when of ["before", "after"]) {
      const [lines, entries] = [[], [{ by: "maintainer" }]];
      const restart = () => new Memory({ lines, append: (line) => lines.push(line) }, () => {});
      const order = (key, stop?) => ({
        key,
        number: 1,
        title: key,
        by: "maintainer",
        feature: { refresh() {}, entries: () => entries },
        carryOut() {
          if (stop !== "before") entries.push({ by: "maintainer", key });
          return stop ? Promise.reject(new HarnessError("operational", "502")) : Promise.resolve();
        },
      });
      await assert.rejects(restart().once(order("review", when)), /502/);
      if (fate === "killed") lines.pop();
      else entries.push({ by: "maintainer" });
      for (const key of ["comment", "review", "review"]) await restart().once(order(key));
      const times = entries.filter(({ key }) => key === "review").length;
      assert.deepEqual([times, restart().notes.get(1)], [1, "review: done"], `${fate} ${when}`);
    }
  }
});
