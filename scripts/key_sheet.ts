// Writes the table of keys into docs/tui.md, from the table that the UI itself runs on.
import { join } from "node:path";
import { writeAtomic } from "../src/system/files.ts";
import { KEYS } from "../src/tui/keys.ts";
import { ROOT, runDeno } from "./project.ts";

export const PAGE: string = join(ROOT, "docs/tui.md");

export function keySheet(): string {
  return KEYS.map(({ title, bindings }) => {
    const rows = bindings.map(({ keys, help }) =>
      `| ${keys.map((key) => `\`${key}\``).join(" ")} | ${help} |`
    );
    return [`### ${title}\n`, "| Keys | Action |", "| --- | --- |", ...rows].join("\n");
  }).join("\n\n");
}

/** The part of the page that is generated. */
export const SHEET: RegExp = /(?<=<!-- keys: [^\n]*-->\n).*(?=<!-- end of keys -->)/s;

if (import.meta.main) {
  writeAtomic(PAGE, Deno.readTextFileSync(PAGE).replace(SHEET, () => `\n${keySheet()}\n\n`));
  await runDeno(["fmt", PAGE], { cwd: ROOT });
}
