// The keys of harness.config.json and their defaults. Unknown keys are ignored, as the older tool does.
// The descriptions are what editors show, and what `deno task docs` writes into the manual.
import { z } from "zod";
import { type Role, ROLES } from "./roles.ts";

export const LONGEST_TIMEOUT = 2_000_000;

const count = z.number().int().nonnegative();
const seconds = z.number().positive().max(LONGEST_TIMEOUT);
const percent = z.number().positive();
const name = z.string().trim().min(1);
const command = name.refine(
  (text) => !text.includes("\u00A0"),
  "Holds a no-break space (U+00A0), at which a shell does not split words",
);

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPrefault<z.ZodObject<Shape>> {
  return z.object(shape).prefault({} as z.input<z.ZodObject<Shape>>);
}

/** An object that may be written as a plain string, which is then its `key`. */
function shorthand<Full extends z.ZodObject>(key: string, full: Full): z.ZodType<z.output<Full>> {
  return z.preprocess((value) => typeof value === "string" ? { [key]: value } : value, full)
    .meta({ shorthand: key });
}

export const DEFAULT_CHECK_TIMEOUT = 1200;

const checkSchema = shorthand(
  "command",
  z.object({
    command: command.describe("A shell command. The check passes if it exits 0"),
    timeout: seconds.default(DEFAULT_CHECK_TIMEOUT).describe("Seconds that it may run"),
    base_url: z.string().optional().describe("An address that the command gets as `TEST_BASE_URL`"),
    enabled: z.boolean().optional().describe("`false` leaves the check out"),
  }, "Expected a command or an object"),
).describe("One check. A string is its `command`");

const checksSchema = z.record(
  z.string(),
  checkSchema,
  'Expected commands by name, as in {"test": "npm test"}',
).transform((checks) =>
  Object.fromEntries(
    Object.entries(checks).flatMap(([name, { enabled = true, ...check }]) => enabled ? [[name, check]] : []),
  )
);

const roleSchema = z.object({
  provider: name.optional()
    .describe("A built-in agent CLI, or a name under `providers`. With none anywhere, `claude`"),
  model: name.optional().describe("The model, by the provider's own name for it"),
  retry_model: name.optional().describe("The model after a failed attempt or a refused reply"),
  fallback: shorthand(
    "provider",
    z.object({
      provider: name.describe("The provider that stands in"),
      model: name.optional().describe("The model that stands in"),
    }, "Expected a provider or an object"),
  ).optional().describe("Plays the role while its provider is at a usage limit. A string is its `provider`"),
  allow: z.array(z.string()).optional()
    .describe("Further command prefixes that the role may run, or rules in Claude Code's syntax"),
  network: z.boolean().optional().describe(
    "Whether it gets its CLI's web tools. Commands are limited by `sandbox.network`",
  ),
});

type RoleConfig = z.output<typeof roleSchema> & { off?: boolean };

const rolesSchema: z.ZodType<Partial<Record<Role | "default", RoleConfig>>> = z.strictObject({
  ...Object.fromEntries(["default", ...ROLES].map((role) => [role, roleSchema.optional()])),
  tester: z.union([roleSchema, z.literal(false).transform(() => ({ off: true }))]).optional()
    .describe("The blind tester. `false` turns it off, and a custom provider plays it only if named here"),
});

const providerSchema = z.object({
  command: z.array(z.string()).min(1)
    .describe("The program and its arguments. It gets the prompt on stdin, and replies on stdout"),
});

const dollars = z.number().nonnegative();

const priceSchema = z.object({
  input: dollars.describe("For input that is not cached"),
  output: dollars.describe("For output, reasoning included"),
  cache_read: dollars.optional().describe("For input read from the cache. By default, as `input`"),
  cache_write: dollars.optional().describe("For input written to the cache. By default, as `input`"),
});

export const AUDIT_LEVELS = ["off", "redacted", "full"] as const;

const DEFAULT_RETRIES = { mechanical: 2, contract: 1 };

export const configSchema = z.object({
  checks: checksSchema.optional()
    .describe("The commands that a change must pass, by name. Without this key they are detected"),
  scripts: section({
    validators: z.string().min(1).optional()
      .describe("The folder of validators. By default `$VALIDATORS_DIR`, or `.harness/validators`"),
    validator_timeout: seconds.default(300).describe("Seconds that a validator may run"),
    hooks: z.string().min(1).optional()
      .describe("The folder of lifecycle scripts. By default `$HOOKS_DIR`, or `.harness/hooks`"),
    hook_timeout: seconds.default(60).describe("Seconds that a lifecycle script may run"),
  }).describe("The project's own scripts"),
  roles: rolesSchema.default({})
    .describe(`Who plays each role: ${ROLES.join(", ")}. What one leaves out, it takes from \`default\``),
  providers: z.record(z.string(), providerSchema).default({}).describe("Agent commands of your own, by name"),
  prices: z.record(z.string(), priceSchema).default({})
    .describe("Dollars per million tokens, by model, over the built-in list of prices"),
  workspace: section({
    setup: z.string().optional()
      .describe("A shell command that installs dependencies. Without this key it is detected"),
    setup_timeout: seconds.default(1800).describe("Seconds that the set-up may run"),
    copy: z.array(z.string().min(1)).default([])
      .describe("Untracked files to copy from your checkout, such as `.env`"),
    root: name.optional().describe("The folder for workspaces. By default `$TMPDIR`, or `/var/tmp`"),
  }).describe("The private clones in which agents work and checks run"),
  sandbox: section({
    enabled: z.boolean().default(true).describe("Whether agents, the set-up and checks are confined"),
    writable: z.array(name).default([]).describe("Further folders that they may write to"),
    network: z.array(name).optional().describe("The only hosts that they may reach. Without this key, any"),
  }).describe("Confinement by the operating system"),
  retries: z.record(z.string(), count).prefault(DEFAULT_RETRIES)
    .transform((given): Record<string, number> => ({ ...DEFAULT_RETRIES, ...given }))
    .describe(
      "Retries after a task's first attempt, by failure class, over the defaults. " +
        "Another class gets none unless it is listed, and `ambiguity` and `security` never do",
    ),
  budgets: section({
    context_pack: z.number().default(2000).describe("The most for the researcher's notes. 0 is no limit"),
    architecture: z.number().default(2500).describe("The most for the architecture. 0 is no limit"),
    skills: z.number().default(2000).describe("The most for the skills in one prompt. 0 is no limit"),
    review_findings: z.number().default(500).describe("The most for a review's findings. 0 is no limit"),
    task_entry: z.number().default(300).describe("The most for one task's block in the plan. 0 is no limit"),
    dispatch_prompt_max: z.number().default(8000).describe("The most for a subagent's brief. 0 is no limit"),
    per_task_default: count.default(15_000).describe("The estimate for a task whose plan gives none"),
    call_overhead: count.default(25_000).describe("What a proposed budget adds for each agent call"),
    feature_ceiling: count.positive().default(2_000_000)
      .describe("The most that a feature spends before approval, and that auto-approval grants"),
  }).describe("Sizes and spend, in tokens"),
  circuit_breaker: section({
    footprint_violations: section({
      warn: count.default(1).describe("Warn at this many"),
      halt: count.default(2).describe("Park at this many"),
    }).describe("Writes outside a task's footprint, counted over the feature"),
    max_escalations_per_feature: count.default(2).describe("Trip once more tasks than this have escalated"),
    burndown: section({
      warn_pct: percent.default(80).describe("Warn at this percentage"),
      halt_pct: percent.default(100).describe("Park at this percentage"),
    }).describe("Spend, against the approved budget"),
  }).describe("When a feature stops and asks"),
  requirements: section({
    enabled: z.boolean().default(true).describe("Whether faults in the requirements hold up the work"),
    min_acceptance_criteria: count.default(1).describe("The fewest criteria that discovery may have"),
    require_coverage: z.boolean().default(true).describe("Whether some task must satisfy each criterion"),
  }).describe("The gate on discovery and the plan"),
  gates: section({
    commit_requires_integration_review: z.boolean().default(true)
      .describe("Whether the whole change is reviewed before its commit"),
    commit_requires_version: z.boolean().default(true)
      .describe("Whether the commit waits for what `versioning` requires"),
    plan_requires_architecture_sign_off: z.boolean().default(false)
      .describe("Whether a person approves a strict feature's architecture before it is planned"),
    stop_blocks: z.boolean().default(false)
      .describe(
        "Whether the Stop hook keeps the model working on an unfinished feature or a failed scorecard",
      ),
  }).describe("The gates that can be switched"),
  retrieval_nudge: section({
    mode: z.enum(["block", "warn", "off"]).default("block")
      .describe("Whether that one search is refused, runs with a note, or just runs"),
    auto_init: z.boolean().default(true).describe("Whether to index if need be, and give the graph's answer"),
  }).describe("The hook that points a session's first broad search to the code graph"),
  loop: section({
    queue: z.string().min(1).default("specs/_queue.json").describe("The file that holds the order of work"),
    answer_queue: z.string().min(1).default("specs/_answers.json")
      .describe("The file that holds the open questions"),
    parallel: count.positive().max(64).default(1).describe("How many steps may run at once, up to 64"),
    headless: z.boolean().default(true)
      .describe("Whether the loop drafts requirements itself. If not, a feature parks for an interview"),
    auto_approve: z.boolean().default(false).describe("Whether plans are approved without a person"),
    agent_timeout: seconds.default(1800).describe("Seconds that one agent call may take"),
    idle_timeout: seconds.default(600).describe("Seconds that an agent may print nothing"),
    backoff: seconds.default(30)
      .describe("Seconds to wait at a usage limit that names no time. It doubles, up to 15 minutes"),
    max_wait: seconds.default(6 * 3600).describe("Seconds of waiting at one limit, past which the run ends"),
  }).describe("The headless loop"),
  notify: section({
    url: name.regex(
      /^(?:https?:\/\/\S+|env:\s*\w+)$/i,
      "Expected an http:// or https:// address, or env:NAME",
    )
      .optional().describe("The address that notices are posted to, or `env:NAME`"),
    format: z.enum(["json", "slack", "discord", "ntfy"]).optional()
      .describe("What that address expects. By default its host decides"),
    desktop: z.boolean().default(false).describe("Whether the system's notifier shows them"),
  }).describe("Notices of a feature that parks, is committed or lands, and of a run that ends"),
  store: section({
    url: z.string().regex(/^env:\w+$/, "Expected env:NAME, since agents and git can read this file")
      .optional()
      .describe("The team's PostgreSQL database, as `env:NAME`. Without this key, state is kept in files"),
    lease: seconds.min(2).default(60).describe(
      "Seconds within which a dead worker's feature goes on elsewhere",
    ),
  }).describe("Several machines on one queue"),
  github: section({
    poll: seconds.default(60).describe("Seconds between two looks at GitHub"),
    max_repairs: count.default(2).describe(
      "How many failed CI runs of one pull request are repaired unasked",
    ),
  }).describe("`loop --watch --github`"),
  audit: section({
    level: z.enum(AUDIT_LEVELS).default("off").describe("How much of prompts and output is kept"),
    commit_log: z.boolean().default(false).describe("Whether a run's log is committed with each feature"),
  }).describe("The log of each run"),
  observability: section({
    enabled: z.boolean().default(true).describe("Whether traces are sent, once a destination is set"),
    provider: z.string().default("langfuse").describe("Any other value leaves Langfuse out"),
    host: z.string().default("env:LANGFUSE_HOST")
      .describe("Langfuse's address, or `env:NAME`. With the default, `LANGFUSE_BASE_URL` wins"),
    public_key: z.string().default("env:LANGFUSE_PUBLIC_KEY").describe(
      "Langfuse's public key, as `env:NAME`",
    ),
    secret_key: z.string().default("env:LANGFUSE_SECRET_KEY").describe(
      "Langfuse's secret key, as `env:NAME`",
    ),
    endpoint: z.string().default("").describe("An OTLP collector, where the `OTEL_` variables are not set"),
    headers: z.string().default("").describe("That collector's headers, as `env:NAME`"),
    dataset: z.string().min(1).default("agent-harness-regressions")
      .describe("The Langfuse dataset that gets regression cases"),
    timeout: seconds.default(30).describe("Seconds to wait for an answer"),
    backlog_days: z.number().positive().default(30).describe("Anything older is not sent"),
  }).describe("Where traces are exported"),
  versioning: section({
    enabled: z.boolean().default(true).describe("Whether the stage runs"),
    manifests: z.array(z.string().min(1))
      .default(["package.json", "deno.json", "requirements.txt", "pyproject.toml", "go.mod", "Cargo.toml"])
      .describe("The files whose dependencies are compared"),
    require_major_dep_ack: z.boolean().default(true)
      .describe("Whether a person must acknowledge a major change of a dependency"),
    require_code_bump: z.boolean().optional().describe(
      "Whether each feature bumps the version. By default `land --bump` does",
    ),
    require_dev_history: z.boolean().default(true)
      .describe("Whether the documents' hashes are recorded at each milestone"),
  }).describe("The version stage"),
  record: section({
    documents: z.boolean().default(false).describe(
      "Whether `specs/<id>/` is committed beside the signed record",
    ),
  }).describe("What a feature's commit carries"),
  dependency_depth: count.default(1)
    .describe("How many imports to follow from a footprint, when tasks are ordered and in `graph impact`"),
  graphify: section({
    index_path: z.string().default("graphify-out/").describe("The folder that holds its `graph.json`"),
  }).describe("An index made by graphify, which the code graph reads if there is one"),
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

/** The environment variable that holds the address of the team's database. */
export function storeVariable({ store }: Config): string | undefined {
  return store.url?.slice("env:".length);
}

export interface RoleSettings {
  provider: string;
  model: string | undefined;
  allow: string[];
  network: boolean;
}

export function roleSettings(config: Config, role: Role): RoleSettings {
  const { default: fallback, [role]: own } = config.roles;
  const shared = fallback?.provider ?? "claude";
  // A config that names each role's provider, and no default, may be for a machine without Claude Code.
  const inherited = role === "tester"
    ? fallback?.provider ?? config.roles.developer?.provider ?? shared
    : shared;
  const provider = own?.provider ?? inherited;
  return {
    provider,
    // One vendor's model name means nothing to another's CLI.
    model: own?.model ?? (provider === shared ? fallback?.model : undefined),
    allow: own?.allow ?? fallback?.allow ?? [],
    network: own?.network ?? fallback?.network ?? false,
  };
}
