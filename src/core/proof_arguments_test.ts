import assert from "node:assert/strict";
import { unsafeArgument } from "./proof_arguments.ts";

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
