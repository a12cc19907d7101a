import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { exists, listFolder } from "../src/exec/system/files.ts";
import { ROOT } from "./project.ts";

const tokensOf = (path) => new MarkdownIt().parse(Deno.readTextFileSync(path), {});

/** As GitHub spells them. */
function anchorsOf(path) {
  return tokensOf(path).filter((_, index, all) => all[index - 1]?.type === "heading_open").map((
    { content },
  ) => content.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

Deno.test("every relative link of the manual leads to a file, and to a heading in it", () => {
  const pages = ["docs", "docs/reference"].flatMap((folder) =>
    listFolder(join(ROOT, folder)).map(({ name }) => `${folder}/${name}`)
  ).filter((it) => it.endsWith(".md"));
  const links = ["README.md", "CHANGELOG.md", ...pages].flatMap((page) =>
    tokensOf(join(ROOT, page)).flatMap(({ children }) => children ?? [])
      .map((token) => ({ page, target: token.attrGet("href") ?? token.attrGet("src") }))
      .filter(({ target }) => target && !/^\w+:/.test(target))
  );
  assert.ok(links.length > pages.length);
  const broken = links.filter(({ page, target }) => {
    const [file, anchor] = target.split("#");
    const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
    return !exists(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  assert.deepEqual(broken, []);
});
