// Runners for tests: the real one with no repository, and one that starts no process.
import assert from "node:assert/strict";
import { join } from "node:path";
import { configSchema } from "../../src/core/config.ts";
import { confinementOf, createRunner, type Runner } from "../../src/exec/runner.ts";
import { listFolder, readText } from "../../src/exec/system/files.ts";

/** The options of a test that is skipped where no sandbox can start. */
export const needsSandbox = {
  get ignore() {
    return !confinementOf(configSchema.parse({})).confined;
  },
};

export function runnerIn(stateDir: string, config = {}): Runner {
  const repository = { root: `${stateDir}/checkout`, commonDir: `${stateDir}/checkout/.git`, stateDir };
  return createRunner({ repository, config: configSchema.parse(config) });
}

/** Plays the `check.sh` of a `TestProject`, and nothing else. */
export function fakeRunner(onPass = (_cwd: string) => {}): Runner {
  return {
    confinement: () => Promise.resolve({ confined: true }),
    endOrphans: () => Promise.resolve(0),
    run({ command, cwd, onStdout }) {
      assert.match(command.at(-1), /sh check\.sh$/, "This test needs the real runner");
      const broken = listFolder(join(cwd, "src")).map(({ name }) => `src/${name}`)
        .filter((path) => readText(join(cwd, path))?.includes("BROKEN"));
      for (const path of broken) onStdout(`${path}:BROKEN\n`);
      if (broken.length === 0) onPass(cwd);
      return Promise.resolve({ ending: "exited", exitCode: broken.length > 0 ? 1 : 0, seconds: 0 });
    },
  };
}
