import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { SETTINGS, snapshot } from "../../tests/support/install_rig.ts";
import { normalizeText } from "../core/text.ts";
import { readText, remove, writeAtomic } from "../system/files.ts";
import { apply } from "./apply.ts";
import { HOOK_EVENTS, hookLine } from "./hook_lines.ts";
import { planInstall } from "./install.ts";
import { ALLOW_RULES } from "./permissions.ts";
import { planUninstall } from "./uninstall.ts";

const optional = (shape) => fc.record(shape, { requiredKeys: [] });
const few = (item) => fc.array(item, { maxLength: 2 });
const anyText = fc.string({ unit: "grapheme", maxLength: 8 });
const hook = fc.record({ type: fc.constant("command"), command: anyText });
const groups = few(
  fc.record({ matcher: fc.constant("Bash"), hooks: few(hook) }, { requiredKeys: ["hooks"] }),
);
const rules = few(fc.constantFrom("Bash(ls *)", "Edit(/harness.config.json)", ...ALLOW_RULES));
const settings = optional({
  model: anyText,
  hooks: optional({ PreToolUse: groups, Stop: groups, SessionEnd: groups }),
  permissions: optional({ allow: rules, deny: rules }),
  other: fc.jsonValue({ maxDepth: 2 }),
});

const bom = fc.constantFrom("", "\uFEFF");
const space = fc.constantFrom("", "", " ", "\t", "\n", "\r\n", "\n  ", "\r\n\t", "\n\n");

/** JSON as a formatter lays it out, or with any whitespace around each token. */
const settingsText = fc.oneof(
  fc.tuple(bom, settings, fc.constantFrom("", "\t", "  ", "    "), fc.constantFrom("\n", "\r\n"), space)
    .map(([bom, value, unit, eol, end]) =>
      bom + JSON.stringify(value, null, unit).replaceAll("\n", eol) + end
    ),
  fc.tuple(bom, settings, fc.array(space, { minLength: 7 })).map(([bom, value, spaces]) => {
    const tokens = JSON.stringify(value).match(/"(?:[^"\\]|\\.)*"|[\w.+-]+|./g);
    return bom + ["", ...tokens].map((token, index) => token + spaces[index % spaces.length]).join("");
  }),
  fc.tuple(bom, space).map((parts) => parts.join("")),
);
const markdown = fc.tuple(bom, fc.array(fc.oneof(space, anyText, fc.constantFrom("\r", "$&"))))
  .map(([bom, parts]) => bom + parts.join(""));

const project = optional({
  [SETTINGS]: settingsText,
  "CLAUDE.md": markdown,
  "harness.config.json": fc.constant("{}"),
  ".claude/agents/reviewer.md": markdown,
  ".claude/commands/feature.md": markdown,
  ".claude/skills/review-taxonomy/SKILL.md": markdown,
});

Deno.test("install then uninstall returns the same bytes", async () => {
  await fc.assert(
    fc.asyncProperty(project, fc.boolean(), async (files, deny) => {
      const root = Deno.makeTempDirSync();
      using _cleanUp = { [Symbol.dispose]: () => remove(root) };
      const site = { root, mode: "local", repository: undefined };
      for (const [path, text] of Object.entries(files)) writeAtomic(join(root, path), text);
      const before = snapshot(root);

      apply((await planInstall(site, { deny })).draft);
      const own = JSON.parse(normalizeText(files[SETTINGS] ?? "").trim() || "{}");
      const merged = JSON.parse(readText(join(root, SETTINGS)));
      for (const row of HOOK_EVENTS) {
        assert.deepEqual(merged.hooks[row.event].slice(0, -1), own.hooks?.[row.event] ?? []);
        assert.equal(merged.hooks[row.event].at(-1).hooks[0].command, hookLine(row));
      }
      assert.deepEqual(merged.other, own.other);
      assert.ok(ALLOW_RULES.every((rule) => merged.permissions.allow.includes(rule)));
      assert.deepEqual((await planInstall(site, { deny })).draft.changes, []);

      apply(await planUninstall(site));
      assert.deepEqual(snapshot(root), before);
    }),
    { seed: 1, numRuns: 150 },
  );
});

Deno.test("a change that cannot be made undoes those before it", async () => {
  const root = Deno.makeTempDirSync();
  using _cleanUp = { [Symbol.dispose]: () => remove(root) };
  writeAtomic(join(root, SETTINGS), "{ }");
  const { draft } = await planInstall({ root, mode: "local", repository: undefined }, {});
  writeAtomic(join(root, "CLAUDE.md"), "Written while the question was open");
  const before = snapshot(root);
  assert.throws(() => apply(draft), /Cannot change CLAUDE\.md: It changed after the plan/);
  assert.deepEqual(snapshot(root), before);
});
