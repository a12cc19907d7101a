import assert from "node:assert/strict";
import { TestProject } from "../../../tests/support/project.ts";
import { githubToken, noise, privateKey } from "../../../tests/support/secrets.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import { openProject } from "../feature/project.ts";
import { secretsIn } from "../../tools/secrets/in_change.ts";

Deno.test("secretsIn finds what a change adds, and passes by fixtures and what the base had", async () => {
  await using repo = await TestProject.create({
    files: {
      ".gitignore": "/.env\n",
      "old.txt": `${githubToken("old")}\n`,
      "compose.yml": "db: shopfront\n",
    },
    config: { workspace: { copy: [".env"] } },
  });
  repo.write(
    ".env",
    "A_PASSWORD=correct-horse\r\nB_PASSWORD=shopfront\r\nTOKEN_URL=https://id.invalid/token\r\n",
  );
  const leaks = {
    "known.txt": "one\ncorrect-horse\n",
    "known.bin": "\0correct-horse",
    "tests/vendor ü.js": `const token = "${githubToken()}";\n`,
    "key.pem": privateKey().replaceAll("\n", "\r\n"),
    "src/client.py": `API_KEY = "${noise(40)}"\n`,
  };
  const harmless = {
    "moved.txt": `${githubToken("old")} shopfront https://id.invalid/token\n`,
    "README.md": `ghp_${"x".repeat(35)}1 postgres://app:hunter22@localhost/a_long_database_name_1\n`,
    "src/login.js": "const token = oauth2AccessTokenFromHeader;\n",
    "tests/login_test.py": `token = "${noise(40, "fixture")}"\n`,
    "package-lock.json": `{"integrity": "sha512-${noise(86, "lock")}=="}\n`,
  };
  for (const [path, text] of Object.entries({ ...leaks, ...harmless })) repo.write(path, text);
  await repo.git("rm", "old.txt");
  await repo.commitAll("Change");

  const project = await openProject(repo.root);
  const feature = { project, snapshots: new Snapshots(project.repository) };
  const found = await secretsIn(feature, { from: "HEAD^", to: "HEAD" });
  assert.deepEqual(found.map(({ file }) => file).sort(), Object.keys(leaks).sort());
  assert.match(found.find(({ file }) => file === "known.txt").detail, /workspace.copy \(line 2\)/);
  assert.doesNotMatch(JSON.stringify(found), /horse|ghp_/);
});
