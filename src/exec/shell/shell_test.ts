import assert from "node:assert/strict";
import { commandsIn } from "./commands.ts";
import { broadSearch, writtenPaths } from "./effects.ts";
import { commitOptions, readScript } from "./git_calls.ts";
import { mayShip } from "./glance.ts";

const ROOT = Deno.realPathSync("/tmp");
const commitsIn = async (script) =>
  (await readScript(script, ROOT, ROOT)).filter(({ git }) => git?.verb === "commit");

Deno.test("a commit is found wherever the shell would run it, and the glance never hides one", async () => {
  for (
    const script of [
      "git status; git commit",
      "g''it com\\mit",
      "`git commit`",
      "env -i A=1 timeout 5 git commit",
      "echo x | xargs git commit -m",
      "if true; then git --no-pager commit; fi",
      "eval 'git commit'",
      "bash -lc \"sh -c 'git commit'\"",
      "bash <<EOF\ngit commit\nEOF",
      "cat <<EOF\n$(git commit)\nEOF",
      "git -c alias.x=commit x",
      "git -c 'alias.x=!git add . && git commit' x",
    ]
  ) {
    assert.ok(mayShip(script), script);
    assert.equal((await commitsIn(script)).length, 1, script);
  }
  for (const script of ["cat <<'EOF'\n$(git commit)\nEOF", "echo git commit", "true # git commit"]) {
    assert.deepEqual(await commitsIn(script), [], script);
  }
  for (const script of ["npm test", "git status && git diff", "cat .gitignore"]) {
    assert.ok(!mayShip(script), script);
  }
});

Deno.test("a command's folder follows cd and -C, but not out of a subshell or a failure", async () => {
  const dirs = {
    "cd / && git commit": "/",
    "(cd /); git commit": ROOT,
    "git -C / -C usr commit": "/usr",
    "GIT_DIR=/usr/.git git commit": "/usr",
    "mkdir /not-yet; cd /not-yet; git commit": "/not-yet",
    "cd /not-there; git commit": undefined,
    "cd $X && git commit": undefined,
  };
  for (const [script, dir] of Object.entries(dirs)) {
    assert.equal((await commitsIn(script))[0].git.dir, dir, script);
  }
});

Deno.test("commitOptions tells options from their values", () => {
  const read = (script) => {
    const { flags, paths } = commitOptions(commandsIn(script, ROOT)[0].args.slice(1));
    return [...flags, ...paths.map(({ value }) => value)];
  };
  assert.deepEqual(read("git commit -am --dry-run"), ["-a", "-m"]);
  assert.deepEqual(read("git commit -mall --author=me --file x a.txt -- -b"), [
    "-m",
    "--author",
    "--file",
    "a.txt",
    "-b",
  ]);
});

Deno.test("writtenPaths and broadSearch read the common programs", () => {
  const script = "{ a; } > x 2>&1; cat y | tee z >/dev/null; cp from to; sed -n p kept";
  assert.deepEqual(commandsIn(script, "/").flatMap(writtenPaths), ["/x", "/z", "/to"]);
  const search = (script) => broadSearch(commandsIn(script, ROOT)[0], ROOT);
  assert.deepEqual(["rg -t ts word", "grep -Rn word .", "grep word file", "rg word /usr"].map(search), [
    "word",
    "word",
    undefined,
    undefined,
  ]);
});
