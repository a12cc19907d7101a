// GitHub, through the user's own `gh`, which holds their login.
import { z } from "zod";
import { issueText } from "../../core/documents/visible_text.ts";
import { HarnessError } from "../../core/error.ts";
import { oneLine } from "../../core/text.ts";
import { isExecutable } from "../system/executable.ts";
import type { Route } from "./remotes.ts";

const TIMEOUT_MS = 120_000;
/** What GitHub asks for, of a client that is limited and is not told for how long. */
const LIMIT_SECONDS = 60;
/** How gh exits without asking GitHub. */
const NO_LOGIN = 4;
/** Without it, a recent gh prints no reply that holds an escape sequence. An older one does not know it. */
const ALLOW_ESCAPES = "--allow-escape-sequences";

const issueSchema = z.object({ title: z.string(), body: z.string().nullable() });
const pullRequestsSchema = z.array(
  z.object({
    url: z.string(),
    isCrossRepository: z.boolean(),
    headRepositoryOwner: z.object({ login: z.string() }).nullish(),
  }),
);
const partlyFoundSchema = z.object({
  errors: z.array(z.object({ type: z.literal("NOT_FOUND"), path: z.array(z.unknown()).min(2) })),
});

export function assertGh(): void {
  if (isExecutable("gh")) return;
  throw new HarnessError("operational", "Cannot find gh, the GitHub CLI, on PATH", {
    hint: "Install it, then log in: gh auth login",
  });
}

/** As a request. */
export async function readIssue(cwd: string, number: number): Promise<string> {
  const reply = await gh(cwd, ["issue", "view", String(number), "--json", "number,title,body,url"]);
  return issueText(parseReply(issueSchema, reply));
}

export interface PullRequest extends Pick<Route, "base" | "repo" | "fork"> {
  head: string;
  title: string;
  body: string;
}

/** Returns its address. One that is open for this branch already only gets the new body. */
export async function openPullRequest(
  cwd: string,
  { head, base, repo, fork, title, body }: PullRequest,
  signal: AbortSignal,
): Promise<string> {
  const where = repo ? [`--repo=${repo}`] : [];
  const fields = "url,isCrossRepository,headRepositoryOwner";
  const listed = await gh(cwd, ["pr", "list", `--head=${head}`, "--json", fields, ...where], "", signal);
  // A listing takes no owner, and anyone can open a pull request from a branch of the same name in their fork.
  const open = parseReply(pullRequestsSchema, listed || "[]").find((pull) =>
    fork ? pull.headRepositoryOwner?.login.toLowerCase() === fork.toLowerCase() : !pull.isCrossRepository
  );
  if (open) {
    const { host, pathname } = new URL(open.url);
    const path = `repos${pathname.replace(/\/pull\/(\d+)$/, "/pulls/$1")}`;
    await callApi(cwd, { host, method: "PATCH", path, body: { body }, signal });
    return open.url;
  }
  const options = [`--head=${fork ? `${fork}:` : ""}${head}`, `--base=${base}`, `--title=${title}`];
  const output = await gh(cwd, ["pr", "create", ...options, "--body-file=-", ...where], body, signal);
  return output.split("\n").at(-1) ?? "";
}

/** GitHub cannot be reached, or wants to be left alone for a while. */
export class Outage extends HarnessError {
  constructor(message: string, readonly seconds = 0) {
    super("operational", message);
  }
}

/** Any other failure may be one request's alone. */
export function isRateLimit(error: unknown): error is Outage {
  return error instanceof Outage && error.seconds > 0;
}

/** GitHub has understood the request, and says no. */
export class Refused extends HarnessError {
  constructor(message: string, readonly status: number) {
    super("operational", message, { hint: "See: gh auth status" });
  }
}

export interface ApiRequest {
  /** By default gh's own. */
  host?: string;
  method?: "GET" | "POST" | "PATCH";
  path: string;
  body?: unknown;
  /** Set for a reply that is a log, and may hold colours. */
  isLog?: boolean;
  signal?: AbortSignal;
}

/** One request to the API. Returns the body of the reply. */
export async function callApi(cwd: string, request: ApiRequest): Promise<string> {
  const { host, method = "GET", path, body, isLog, signal } = request;
  const hasGuard = isLog && (await gh(cwd, ["api", "--help"])).includes(ALLOW_ESCAPES);
  const { code, stdout, stderr } = await tryGh(
    cwd,
    [
      "api",
      path,
      "--include",
      `--method=${method}`,
      ...host ? [`--hostname=${host}`] : [],
      ...body === undefined ? [] : ["--input=-"],
      ...hasGuard ? [ALLOW_ESCAPES] : [],
    ],
    JSON.stringify(body),
    signal,
  );
  const [head = ""] = stdout.split(/\r?\n\r?\n/, 1);
  const text = stdout.slice(head.length).trimStart();
  if (code === 0 || isPartlyFound(text)) return text;

  const cause = oneLine(stderr, 400).replace(/^gh: /, "") || "gh gave no reason";
  const status = Number(/^HTTP\S+ (\d+)/.exec(head)?.[1] ?? (code === NO_LOGIN ? 401 : 0));
  const header = (name: string): string | undefined =>
    new RegExp(`^${name}: *(.*?)\r?$`, "im").exec(head)?.[1];
  const isSpent = header("x-ratelimit-remaining") === "0";
  if (status === 429 || isSpent || header("retry-after") || /rate limit/i.test(cause)) {
    // By GitHub's clock, since this machine's may be wrong.
    const untilReset = Number(header("x-ratelimit-reset")) - Date.parse(header("date") ?? "") / 1000;
    const seconds = Number(header("retry-after") ?? (isSpent ? untilReset + 1 : NaN));
    throw new Outage("GitHub's rate limit is reached", seconds > 0 ? seconds : LIMIT_SECONDS);
  }
  if (status === 0 || status >= 500) throw new Outage(`Cannot reach GitHub: ${cause}`);
  throw new Refused(`GitHub refused ${method} ${path}: ${cause}`, status);
}

/** A query for several issues fails as a whole if one has been deleted, though the others are in the reply. */
function isPartlyFound(reply: string): boolean {
  try {
    return partlyFoundSchema.safeParse(JSON.parse(reply)).success;
  } catch {
    return false;
  }
}

async function gh(cwd: string, args: string[], input = "", signal?: AbortSignal): Promise<string> {
  const { code, stdout, stderr } = await tryGh(cwd, args, input, signal);
  if (code === 0) return stdout;
  const cause = oneLine(stderr, 400) || "it gave no reason";
  throw new HarnessError("operational", `gh ${args.slice(0, 2).join(" ")} failed: ${cause}`, {
    hint: "See: gh auth status",
  });
}

async function tryGh(
  cwd: string,
  args: string[],
  input = "",
  signal?: AbortSignal,
): Promise<{ code: number; stdout: string; stderr: string }> {
  assertGh();
  signal?.throwIfAborted();
  const child = new Deno.Command("gh", {
    args,
    cwd,
    // A user's wish for colours or a terminal's layout would spoil the JSON.
    env: { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_FORCE_TTY: "", CLICOLOR_FORCE: "0" },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const end = (): void => child.kill();
  using cleanUp = new DisposableStack();
  cleanUp.adopt(setTimeout(end, TIMEOUT_MS), clearTimeout);
  signal?.addEventListener("abort", end);
  cleanUp.defer(() => signal?.removeEventListener("abort", end));
  // If gh leaves early, its exit status says why.
  new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout).trim(), stderr: decoder.decode(stderr) };
}

export function parseReply<T>(schema: z.ZodType<T>, output: string): T {
  try {
    return schema.parse(JSON.parse(output));
  } catch (cause) {
    throw new HarnessError("operational", `Cannot read what gh printed: ${oneLine(output)}`, {
      cause,
      hint: "Update gh",
    });
  }
}
