// The keys of harness.config.json and their defaults. Unknown keys are ignored, as the older tool does.
import { z } from "zod";
import { type Role, ROLES } from "./roles.ts";

export const LONGEST_TIMEOUT = 2_000_000;

const count = z.number().int().nonnegative();
const seconds = z.number().positive().max(LONGEST_TIMEOUT);
const percent = z.number().positive();
const command = z.string().trim().min(1);

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPrefault<z.ZodObject<Shape>> {
  return z.object(shape).prefault({} as z.input<z.ZodObject<Shape>>);
}

export const DEFAULT_CHECK_TIMEOUT = 1200;

const checkSchema = z.preprocess(
  (value) => typeof value === "string" ? { command: value } : value,
  z.object({
    command,
    timeout: seconds.default(DEFAULT_CHECK_TIMEOUT),
    base_url: z.string().optional(),
    enabled: z.boolean().optional(),
  }, "Expected a command or an object"),
);

const checksSchema = z.record(z.string(), checkSchema).transform((checks) =>
  Object.fromEntries(
    Object.entries(checks).flatMap(([name, { enabled = true, ...check }]) => enabled ? [[name, check]] : []),
  )
);

const roleSchema = z.object({
  provider: z.string().min(1).optional(),
  model: z.string().min(1).optional(),
  retry_model: z.string().min(1).optional(),
  fallback: z.preprocess(
    (value) => typeof value === "string" ? { provider: value } : value,
    z.object(
      { provider: z.string().min(1), model: z.string().min(1).optional() },
      "Expected a provider or an object",
    ),
  ).optional(),
  allow: z.array(z.string()).optional(),
  network: z.boolean().optional(),
});

export const AUDIT_LEVELS = ["off", "redacted", "full"] as const;

const DEFAULT_RETRIES = { mechanical: 2, contract: 1 };

export const configSchema = z.object({
  checks: checksSchema.optional(),
  scripts: section({
    validators: z.string().min(1).optional(),
    validator_timeout: seconds.default(300),
    hooks: z.string().min(1).optional(),
    hook_timeout: seconds.default(60),
  }),
  roles: z.partialRecord(z.enum(["default", ...ROLES]), roleSchema).default({}),
  providers: z.record(z.string(), z.object({ command: z.array(z.string()).min(1) })).default({}),
  workspace: section({
    setup: z.string().optional(),
    setup_timeout: seconds.default(1800),
    copy: z.array(z.string().min(1)).default([]),
  }),
  retries: z.record(z.string(), count).prefault({})
    .transform((given): Record<string, number> => ({ ...DEFAULT_RETRIES, ...given })),
  budgets: section({
    context_pack: z.number().default(2000),
    architecture: z.number().default(2500),
    skills: z.number().default(2000),
    review_findings: z.number().default(500),
    task_entry: z.number().default(300),
    dispatch_prompt_max: z.number().default(8000),
    per_task_default: count.default(15_000),
    call_overhead: count.default(25_000),
    feature_ceiling: count.positive().default(2_000_000),
  }),
  circuit_breaker: section({
    footprint_violations: section({ warn: count.default(1), halt: count.default(2) }),
    max_escalations_per_feature: count.default(2),
    burndown: section({ warn_pct: percent.default(80), halt_pct: percent.default(100) }),
  }),
  requirements: section({
    enabled: z.boolean().default(true),
    min_acceptance_criteria: count.default(1),
    require_coverage: z.boolean().default(true),
  }),
  gates: section({
    commit_requires_integration_review: z.boolean().default(true),
    commit_requires_version: z.boolean().default(true),
    plan_requires_architecture_sign_off: z.boolean().default(false),
    stop_blocks: z.boolean().default(false),
  }),
  retrieval_nudge: section({
    mode: z.enum(["block", "warn", "off"]).default("block"),
    auto_init: z.boolean().default(true),
  }),
  loop: section({
    queue: z.string().min(1).default("specs/_queue.json"),
    answer_queue: z.string().min(1).default("specs/_answers.json"),
    parallel: count.positive().max(64).default(1),
    headless: z.boolean().default(true),
    auto_approve: z.boolean().default(false),
    agent_timeout: seconds.default(1800),
    idle_timeout: seconds.default(600),
    backoff: seconds.default(30),
    max_wait: seconds.default(6 * 3600),
  }),
  audit: section({ level: z.enum(AUDIT_LEVELS).default("off"), commit_log: z.boolean().default(false) }),
  observability: section({
    enabled: z.boolean().default(true),
    provider: z.string().default("langfuse"),
    host: z.string().default("env:LANGFUSE_HOST"),
    public_key: z.string().default("env:LANGFUSE_PUBLIC_KEY"),
    secret_key: z.string().default("env:LANGFUSE_SECRET_KEY"),
    endpoint: z.string().default(""),
    headers: z.string().default(""),
    dataset: z.string().min(1).default("agent-harness-regressions"),
    timeout: seconds.default(30),
    backlog_days: z.number().positive().default(30),
  }),
  versioning: section({
    enabled: z.boolean().default(true),
    manifests: z.array(z.string().min(1))
      .default(["package.json", "deno.json", "requirements.txt", "pyproject.toml", "go.mod", "Cargo.toml"]),
    require_major_dep_ack: z.boolean().default(true),
    require_code_bump: z.boolean().default(true),
    require_dev_history: z.boolean().default(true),
  }),
  dependency_depth: count.default(1),
  graphify: section({ index_path: z.string().default("graphify-out/") }),
});

/** The text of each file in a folder of scripts, by its name. */
export type Scripts = Record<string, string>;

export type Config = z.infer<typeof configSchema> & {
  /** The text of the checkout's rules file, which is policy too. */
  rules?: string;
  /** Likewise the checkout's validators, and its lifecycle scripts. */
  validators?: Scripts;
  hooks?: Scripts;
};

export interface RoleSettings {
  provider: string;
  model: string | undefined;
  allow: string[];
  network: boolean;
}

export function roleSettings(config: Config, role: Role): RoleSettings {
  const { default: fallback, [role]: own } = config.roles;
  const shared = fallback?.provider ?? "claude";
  const provider = own?.provider ?? shared;
  return {
    provider,
    // One vendor's model name means nothing to another's CLI.
    model: own?.model ?? (provider === shared ? fallback?.model : undefined),
    allow: own?.allow ?? fallback?.allow ?? [],
    network: own?.network ?? fallback?.network ?? false,
  };
}
