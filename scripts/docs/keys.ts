// The key sheet in docs/reference/tui.md, from the table that the UI itself runs on.
import { markdownTable } from "../../src/core/text.ts";
import { KEYS } from "../../src/fronts/tui/keys.ts";
import { code } from "./markdown.ts";

export function keySheet(): string {
  const rows = KEYS.flatMap(({ title, bindings }) =>
    bindings.map(({ keys, help }, index) => [index === 0 ? title : "", keys.map(code).join(" "), help])
  );
  return markdownTable(["Where", "Keys", "Action"], rows);
}
