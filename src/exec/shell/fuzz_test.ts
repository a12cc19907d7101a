import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { commandsIn, MAX_SCRIPT_LENGTH } from "./commands.ts";
import { broadSearch, writtenPaths } from "./effects.ts";
import { commitOptions } from "./git_calls.ts";
import { mayShip } from "./glance.ts";

const commits = (script) =>
  commandsIn(script, "/").some(({ program, args }) => program === "git" && args[0]?.value === "commit");

const SCRIPTS = [
  "cd src && A=1 git commit -am \"$(cat <<'EOF'\nDone\nEOF\n)\" >log 2>&1",
  "for f in *.ts; do sed -i 's/a/b/' \"$f\"; done; bash -c 'git commit -m x' | tee out",
  "if grep -r TODO .; then (git commit -- a); fi",
];

Deno.test("whatever commit the parser finds in a damaged script, the glance has not passed over", () =>
  fuzz(SCRIPTS, (script) => commandsIn(script, "/"), (commands, script) => {
    for (const command of commands) {
      for (const path of writtenPaths(command)) assert.match(path, /^\//);
      broadSearch(command, "/nowhere");
      commitOptions(command.args);
    }
    if (commits(script)) assert.ok(mayShip(script));
  }));

const WRAPPERS = [
  (inner) => `( ${inner} )`,
  (inner) => `{ ${inner}; }`,
  (inner) => `echo $( ${inner} )`,
  (inner) => `echo "$( ${inner} )"`,
  (inner) => `true && ${inner}`,
  (inner) => `if true; then ${inner}; fi`,
  (inner) => `for a in b; do ${inner}; done`,
  (inner) => `case a in a) ${inner};; esac`,
];

Deno.test("a commit is found however it is nested", async () => {
  const property = fc.property(fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 12 }), (wrappers) => {
    assert.ok(commits(wrappers.reduce((inner, wrap) => wrap(inner), "git commit -m x")));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

Deno.test("a commit that is nested past reading is refused, and never overlooked", () => {
  for (const wrap of WRAPPERS.filter((wrap) => !wrap("").endsWith("&& "))) {
    const script = Array.from({ length: 1000 }).reduce(wrap, "git commit -m x");
    assert.throws(() => commits(script), /too deeply/);
  }
});

Deno.test("a script past the limit is refused", () => {
  assert.throws(() => commits("a".repeat(MAX_SCRIPT_LENGTH + 1)), /limit of 250000 characters/);
});
