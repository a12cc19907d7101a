// GitHub, through the user's own `gh`, which holds their login.
import { z } from "zod";
import { HarnessError } from "../../core/error.ts";
import { oneLine } from "../../core/text.ts";
import { isExecutable } from "../system/executable.ts";
import type { Route } from "./remotes.ts";

const TIMEOUT_MS = 120_000;

const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullable(),
  url: z.string(),
});
const pullRequestsSchema = z.array(
  z.object({ url: z.string(), headRepositoryOwner: z.object({ login: z.string() }).nullish() }),
);

export function assertGh(): void {
  if (isExecutable("gh")) return;
  throw new HarnessError("operational", "Cannot find gh, the GitHub CLI, on PATH", {
    hint: "Install it, then log in: gh auth login",
  });
}

export async function readIssue(cwd: string, number: number): Promise<z.infer<typeof issueSchema>> {
  return parse(
    issueSchema,
    await gh(cwd, ["issue", "view", String(number), "--json", "number,title,body,url"]),
  );
}

export interface PullRequest extends Omit<Route, "pushRemote"> {
  head: string;
  title: string;
  body: string;
}

/** Returns its address. One that is open for this branch already is not opened twice. */
export async function openPullRequest(
  cwd: string,
  { head, base, repo, fork, title, body }: PullRequest,
): Promise<string> {
  const where = repo ? [`--repo=${repo}`] : [];
  // A listing takes no owner, and other forks may have a branch of the same name.
  const listed = await gh(cwd, [
    "pr",
    "list",
    `--head=${head}`,
    "--json",
    "url,headRepositoryOwner",
    ...where,
  ]);
  const open = parse(pullRequestsSchema, listed || "[]")
    .find(({ headRepositoryOwner: owner }) =>
      !fork || !owner || owner.login.toLowerCase() === fork.toLowerCase()
    );
  if (open) return open.url;
  const output = await gh(cwd, [
    "pr",
    "create",
    `--head=${fork ? `${fork}:` : ""}${head}`,
    `--base=${base}`,
    `--title=${title}`,
    "--body-file=-",
    ...where,
  ], body);
  return output.split("\n").at(-1) ?? "";
}

async function gh(cwd: string, args: string[], input = ""): Promise<string> {
  assertGh();
  const child = new Deno.Command("gh", {
    args,
    cwd,
    env: { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1" },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).spawn();
  // If gh leaves early, its exit status says why.
  new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const { success, stdout, stderr } = await child.output();
  if (success) return new TextDecoder().decode(stdout).trim();
  const cause = oneLine(new TextDecoder().decode(stderr), 400) || "it gave no reason";
  throw new HarnessError("operational", `gh ${args.slice(0, 2).join(" ")} failed: ${cause}`, {
    hint: "See: gh auth status",
  });
}

function parse<T>(schema: z.ZodType<T>, output: string): T {
  try {
    return schema.parse(JSON.parse(output));
  } catch (cause) {
    throw new HarnessError("operational", `Cannot read what gh printed: ${oneLine(output)}`, {
      cause,
      hint: "Update gh",
    });
  }
}
