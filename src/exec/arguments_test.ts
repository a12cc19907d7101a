import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { unsafeArgument, withArguments } from "./arguments.ts";

Deno.test("arguments go to the last program, after -- where npm needs it", () => {
  const rows = {
    "npm test": "npm test -- 'a b'",
    "npm run unit -- --ci\n": "npm run unit -- --ci 'a b'\n",
    "cd web && CI=1 npm test 2>&1": "cd web && CI=1 npm test 2>&1 -- 'a b'",
    "node --run test": "node --run test -- 'a b'",
    "pnpm test": "pnpm test 'a b'",
    "deno task test": "deno task test 'a b'",
    "sh test.sh": "sh test.sh 'a b'",
    "python3 -m pytest # all": "python3 -m pytest 'a b' # all",
  };
  for (const [command, expected] of Object.entries(rows)) {
    assert.equal(withArguments(command, ["a b"]), expected);
  }
});

Deno.test("a command that would misplace or evaluate arguments takes none", () => {
  const commands = [
    "",
    "jest | tee log",
    "jest || true",
    "a; b",
    "jest &",
    "(jest)",
    "jest 'a",
    "jest \\",
    "A=1",
  ];
  for (
    const command of [
      ...commands,
      "make test",
      "bash -lc jest",
      "env eval jest",
      "node",
      "uv run",
      "cat <<E\nE",
    ]
  ) {
    assert.equal(withArguments(command, ["a"]), undefined, command);
    assert.equal(withArguments(command, []), command);
  }
});

Deno.test("the shell hands over any arguments unchanged", async () => {
  const word = fc.string({ unit: fc.constantFrom(..."'\"\\$`;&|<>(){}*?~#=! \né-a") });
  const property = fc.property(fc.array(word, { minLength: 1 }), (args) => {
    const output = execFileSync("/bin/sh", ["-c", withArguments("printf '%s\\0'", args) ?? ""]);
    assert.deepEqual(output.toString().split("\0").slice(0, -1), args);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

Deno.test("arguments that run other code are named, and those that select tests are not", () => {
  const unsafe =
    "-e -pe --eval=1 -exec --exec=x -toolexec=x --require -rx.js --import=x --setupFilesAfterEnv " +
    "--global-setup --config=x -c -p -qpx -o -DargLine=x --test-reporter=./x.js --reporter data:text/javascript,1 " +
    "@args A=1 $(x) exec:exec ../x.js /tmp/x.js --init-script --node-options=x --basetemp=. -u a\nb";
  for (const arg of unsafe.split(" ")) assert.ok(unsafeArgument(arg), arg);
  const safe =
    "test/a.test.js -t -k -m -g -v -x -q -- -run -run=^TestA$ -race -count=1 ./... --filter --grep " +
    "--test-name-pattern=adds --tests --package --exact a.py::T::test_b[1] a::b -Dtest=A#b :app:test a.spec.ts:12 " +
    "--reporter=tap --runInBand eval";
  for (const arg of safe.split(" ")) assert.equal(unsafeArgument(arg), undefined, arg);
});
