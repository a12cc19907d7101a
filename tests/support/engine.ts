// The engine in the test's own process, behind its one door. The store is in memory and the provider is the
// script. Git is real, and so are the checks and the sandbox unless a test says otherwise.
import assert from "node:assert/strict";
import { configSchema } from "../../src/core/config.ts";
import { describeError, HarnessError } from "../../src/core/error.ts";
import type { FeatureHandle } from "../../src/engine/harness/feature_handle.ts";
import { type Harness, openHarness } from "../../src/engine/harness/harness.ts";
import type { RunOptions } from "../../src/engine/harness/running.ts";
import type { StartOptions } from "../../src/engine/start.ts";
import { confinementOf, type Runner } from "../../src/exec/runner.ts";
import { memoryStore } from "./memory_store.ts";
import { type ProjectOptions, TestProject } from "./project.ts";
import { fakeRunner } from "./runner.ts";
import { PASS } from "./scripted_agent.ts";

// The engine remembers where it found the sandbox, which must not be in the folder of one test.
confinementOf(configSchema.parse({}));

export interface EngineOptions extends ProjectOptions {
  /** Keeps the journals in files, for a test in which the built program takes part too. */
  onDisk?: boolean;
  /** For a test that is not about checks, and runs no other command of the project's. */
  fakeChecks?: boolean;
}

const NEVER = { signal: new AbortController().signal };

/** Only one can be open at a time in a test file. */
export class TestEngine extends TestProject {
  readonly #environment = adopt(this.env);
  readonly #memory?: ReturnType<typeof memoryStore>;
  readonly #runner?: Runner;

  /** As for a command, each operation reads the config anew. */
  readonly harness: Harness = openedForEachCall(() =>
    openHarness(this.root, {
      providers: { scripted: this.agent.provider },
      runner: this.#runner,
      ...this.#memory && { store: this.#memory },
    })
  );

  declare static create: (options?: EngineOptions) => Promise<TestEngine>;

  protected constructor(options: EngineOptions) {
    super(options);
    if (!options.onDisk) this.#memory = memoryStore();
    if (options.fakeChecks) this.#runner = fakeRunner();
  }

  feature(id = "f"): FeatureHandle {
    return openedForEachCall(() => this.harness.take(id, { orLanded: true }));
  }

  /** Queues a feature, which is auto-approved unless the options say otherwise. */
  override async queue(id = "f", options: StartOptions = {}): Promise<void> {
    await this.harness.add(`add ${id}`, { id, autoApprove: true, ...options });
  }

  /** Runs the queue, and returns what halted it or stalled a feature, as lines. */
  async loopFaults(options: RunOptions = {}): Promise<string> {
    const { result } = await this.harness.runQueue(options);
    return result.errors.map(({ message, hint = "" }) => `${message}\n${hint}`).join("\n");
  }

  async loop(options?: RunOptions): Promise<void> {
    assert.equal(await this.loopFaults(options), "");
  }

  protected override async loopFor(id: string) {
    await this.loop();
    return await this.status(id);
  }

  override status(id = "f") {
    return this.harness.readStatus(id);
  }

  override journal(id = "f") {
    return this.#memory?.journals.get(id).map((line) => JSON.parse(line)) ?? super.journal(id);
  }

  next() {
    return this.harness.next(NEVER);
  }

  complete(options = {}) {
    return this.harness.complete(NEVER, options);
  }

  /** Works in place as an honest host would, until there is no job or `isEnough` says so of the next. */
  async work(isEnough = (_job) => false) {
    for (;;) {
      const directions = await this.next();
      if (directions.action !== "work" || isEnough(directions.jobs[0])) return directions;
      for (const { role, task } of directions.jobs) {
        if (role === "developer") this.write(`src/${task}.txt`, `${task} in place\n`);
        await this.harness.submitChecked(role === "reviewer" ? PASS : "Done.", task);
      }
    }
  }

  /** A landing that was left has a `reason`. */
  tryLanding(ids: string[] | "all", options = {}) {
    return this.harness.land(ids, { ...NEVER, ...options });
  }

  async land(ids: string[] | "all" = ["f"], options = {}) {
    const landed = await this.tryLanding(ids, options);
    assert.deepEqual(landed.landings.flatMap(({ reason }) => reason ?? []), []);
    return landed;
  }

  undoLanding(id = "f") {
    return this.harness.undoLanding(id, NEVER);
  }

  tryVerifying(revision?: string, options = {}) {
    return this.harness.verify(revision, { ...NEVER, ...options });
  }

  /** The commits, which have to pass. */
  async verify(revision?: string, options = {}) {
    const { ok, commits } = await this.tryVerifying(revision, options);
    assert.ok(ok, JSON.stringify(commits));
    return commits;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    using _environment = this.#environment;
    await super[Symbol.asyncDispose]();
  }
}

/** The kind, message and hint of the error with which an operation has to fail. */
export async function errorOf(operation: Promise<unknown>): Promise<string> {
  const error = await operation.then(() => assert.fail("It went through"), (error) => error);
  if (error instanceof HarnessError) return `${error.kind}: ${describeError(error)}`;
  throw error;
}

function openedForEachCall<T extends object>(open: () => Promise<T>): T {
  return new Proxy({} as T, { get: (_, name) => async (...args) => (await open())[name](...args) });
}

/**
 * Makes `env` the environment of this test file and of what it starts, so that the engine meets neither the
 * machine's HOME nor its agent CLIs. The real one belongs to all the files that run at once; `Deno` is each one's own.
 */
function adopt(env: Record<string, string>): Disposable {
  const real = { env: Deno.env, Command: Deno.Command };
  Object.assign(Deno, {
    env: {
      get: (name) => env[name],
      has: (name) => name in env,
      set: (name, value) => env[name] = value,
      delete: (name) => delete env[name],
      toObject: () => ({ ...env }),
    },
    Command: class extends real.Command {
      constructor(program, options = {}) {
        const inherited = options.clearEnv ? {} : env;
        super(program, { ...options, clearEnv: true, env: { ...inherited, ...options.env } });
      }
    },
  });
  return { [Symbol.dispose]: () => void Object.assign(Deno, real) };
}
