// Writes down what a run does. It only listens, and a failure to write never stops the work.
import { basename, join } from "node:path";
import { RUNS_FOLDER } from "../../core/chain.ts";
import { messageOf } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import { nextSteps } from "../../core/next_step.ts";
import { listFolder, writeAtomic } from "../../exec/system/files.ts";
import { VERSION } from "../../exec/system/self.ts";
import { knownSecrets } from "../../tools/secrets/known_secrets.ts";
import { redactDeep } from "../../tools/secrets/redact.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { queueStatusOf } from "../../core/queue.ts";
import { type AuditLevel, auditLevel } from "./level.ts";
import { commitLogs, logBranchOf } from "./log_branch.ts";
import { appendEvent, createLog, type LogEvent } from "./run_log.ts";

export interface AuditFlags {
  logDir?: string;
  auditLevel?: string;
  commitLog?: boolean;
}

export class AuditTrail {
  readonly path: string;
  readonly level: AuditLevel;
  secrets: string[];
  /** The first thing that could not be written. */
  fault: string | undefined;
  readonly #commits: boolean;
  readonly #started: LogEvent;
  /** The features that have a copy of their part of the log. */
  readonly #copied = new Map<string, Feature>();
  #queue = Promise.resolve();

  constructor(project: Project, flags: AuditFlags) {
    this.level = auditLevel(project.config, flags.auditLevel);
    this.secrets = knownSecrets(project);
    this.path = createLog(project.repository, flags.logDir);
    this.#commits = flags.commitLog ?? project.config.audit.commit_log;
    this.#started = { at: now(), type: "run_started", version: VERSION, level: this.level, args: Deno.args };
    this.record(this.#started);
  }

  follow(feature: Feature): void {
    this.secrets = [...new Set([...this.secrets, ...knownSecrets(feature.project)])];
    if (this.#commits && !this.#copied.has(feature.id)) {
      this.enqueue(async () => {
        Deno.mkdirSync(join(feature.dir, RUNS_FOLDER), { recursive: true });
        appendEvent(this.#copyOf(feature), await redactDeep(this.#started, this.secrets));
        this.#copied.set(feature.id, feature);
      });
    }
    // A person approves between runs, so no entry of this run would say who did.
    const { by, at } = feature.facts().progress.approval ?? {};
    this.record({ type: "feature_taken", approved_by: by, approved_at: at }, feature);
  }

  /** Says where the run leaves the feature. */
  leave(feature: Feature): void {
    const facts = feature.facts();
    this.record({
      type: "feature_left",
      status: queueStatusOf(facts.progress),
      stage: nextSteps(facts).stage,
    }, feature);
  }

  recordEntry(entry: Entry, feature: Feature): void {
    if (entry.type !== "call_used") this.record(entry, feature);
  }

  /** Only prompts and agent output may be `verbatim`, and then only at the level `full` and outside git. */
  record(event: LogEvent, feature?: Feature, { verbatim = false } = {}): void {
    const stamped = { at: now(), feature: feature?.id, ...event };
    this.enqueue(async () => {
      const redacted = await redactDeep(stamped, this.secrets);
      appendEvent(this.path, verbatim && this.level === "full" ? stamped : redacted);
      for (const copied of this.#copied.values()) {
        if (!feature || feature.id === copied.id) appendEvent(this.#copyOf(copied), redacted);
      }
    });
  }

  /** Runs `write` after all that came before, since redaction is asynchronous and lines must keep their order. */
  enqueue(write: () => void | Promise<void>): Promise<void> {
    return this.#queue = this.#queue.then(write).catch((error: unknown) => {
      this.fault ??= messageOf(error);
    });
  }

  /** Puts the logs of this run and of earlier ones where the feature's commit will take them from. */
  addToChain(feature: Feature): Promise<void> {
    return this.enqueue(() => copyToChain(feature));
  }

  async end(outcome: string, details: object): Promise<void> {
    this.record({ type: "run_ended", outcome, ...details });
    await this.#queue;
    for (const feature of this.#copied.values()) {
      await this.enqueue(async () => {
        const { closed } = feature.facts().progress;
        if (closed?.type === "committed") return;
        // Another front may be the one to commit it.
        if (!closed) copyToChain(feature);
        const message = `Log a run of ${feature.id}: ${outcome}`;
        await commitLogs(feature.project, logBranchOf(feature.id), join(feature.dir, RUNS_FOLDER), message);
      });
    }
  }

  /** For a process that is leaving, and can await nothing. */
  endAtOnce(outcome: string): void {
    for (const path of [this.path, ...this.#copied.values().map((feature) => this.#copyOf(feature))]) {
      appendEvent(path, { type: "run_ended", outcome });
    }
  }

  #copyOf(feature: Feature): string {
    return join(feature.dir, RUNS_FOLDER, basename(this.path));
  }
}

function copyToChain({ dir, folder }: Feature): void {
  for (const { name } of listFolder(join(dir, RUNS_FOLDER))) {
    writeAtomic(join(folder, RUNS_FOLDER, name), Deno.readFileSync(join(dir, RUNS_FOLDER, name)));
  }
}

function now(): string {
  return new Date().toISOString();
}
