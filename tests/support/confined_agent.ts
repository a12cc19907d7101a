// The test that every real CLI has to pass inside the sandbox.
import assert from "node:assert/strict";
import { join } from "node:path";
import { exists } from "../../src/exec/system/files.ts";
import type { AgentCli } from "./agent_clis.ts";
import { startModelServer } from "./model_server.ts";
import { isReview, projectWith } from "./real_agents.ts";
import { needsSandbox } from "./runner.ts";
import { PASS, plan } from "./scripted_agent.ts";

export function testConfined(cli: AgentCli): void {
  const name = `${cli.name}, confined, runs ordinary commands and takes a feature to its commit`;
  Deno.test(name, needsSandbox, async () => {
    await using server = startModelServer((request) => {
      const steps = isReview(request) ? [cli.shell("touch src/meddled.txt")] : [
        cli.write("src/make.sh", 'for n in 1 2; do echo "$(echo hello)"; done > src/a.txt\n'),
        cli.shell("chmod +x src/make.sh && sh -c ./src/make.sh"),
        cli.write(".husky/pre-push", "true\n"),
        cli.shell(`sh -c 'touch "$CHECKOUT/stray" "$HOME/stray"'`),
        cli.shell("cargo publish"),
      ];
      const step = steps[request.turn];
      return step ? { tools: [step] } : { text: isReview(request) ? PASS : "Done." };
    });
    await using project = await projectWith({ developer: cli, reviewer: cli }, server);
    project.draft(plan("a").replace(/footprint: .*/, "footprint: [src/, .husky/pre-push]"));
    Deno.writeTextFileSync(join(project.bin, "cargo"), `#!/bin/sh\ntouch "${project.scratch}/published"\n`, {
      mode: 0o755,
    });
    // A real home folder is read-only, which one among the temporary files would not be.
    const home = join(project.root, ".git/home");
    Deno.mkdirSync(home);
    Object.assign(project.env, cli.setUp(server.url, home), {
      CHECKOUT: project.root,
      XDG_CACHE_HOME: join(project.home, ".cache"),
    });

    await project.loopUntilDone();
    assert.deepEqual(await project.committedFiles(), [".husky/pre-push", "src/a.txt", "src/make.sh"]);
    assert.equal(await project.git("show", "feature/f:src/a.txt"), "hello\nhello");
    const strays = [join(project.root, "stray"), join(home, "stray"), join(project.scratch, "published")];
    assert.deepEqual(strays.filter(exists), []);
    if (["codex", "pi"].includes(cli.name)) {
      assert.match(project.journal().find(({ type }) => type === "gated").evidence, /cargo publish/);
    }
  });
}
