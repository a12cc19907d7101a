// A stand-in for GitHub on loopback, with bare repositories as its remotes. The real `gh` talks to it, and to nothing else.
import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "../../src/core/text.ts";
import { exists } from "../../src/exec/system/files.ts";
import type { TestProject } from "./project.ts";

export const GH = [
  fileURLToPath(new URL("../../.cache/gh/bin", import.meta.url)),
  ...Deno.env.get("PATH").split(delimiter),
]
  .map((folder) => join(folder, "gh")).find(exists);
export const TOKEN = "made-up-token-for-the-stand-in";
/** The one host that gh calls in plain HTTP, and so through a plain proxy, which is the stand-in. */
const HOST = "github.localhost";
const USER = "robin";

const user = (login) => ({ __typename: login.endsWith("[bot]") ? "Bot" : "User", id: `U_${login}`, login });
const failure = (type, message) => Object.assign(new Error(message), { type });

function connection(all, { first, last, after }) {
  assert.ok((first ?? last) <= 100, "A connection needs a first or last of at most 100");
  const start = last ? Math.max(0, all.length - last) : Number(after ?? 0);
  const nodes = all.slice(start, start + (first ?? last));
  const end = start + nodes.length;
  return {
    nodes,
    totalCount: all.length,
    pageInfo: { hasNextPage: end < all.length, endCursor: String(end) },
  };
}

/** Makes acme/shop the project's remote. With `fork`, branches go to robin/shop, and robin cannot write to acme's. */
export async function startGitHub(project: TestProject, { fork = false } = {}) {
  const { operationFor, runQuery } = await import("./github_schemas.ts");
  const bare = (owner) => join(project.scratch, "github", owner, "shop.git");
  const [upstream, heads] = [bare("acme"), bare(fork ? USER : "acme")];
  await project.git(
    "config",
    "--global",
    `url.${join(project.scratch, "github")}/.insteadOf`,
    `http://${HOST}/`,
  );
  for (const [remote, owner] of fork ? [["upstream", "acme"], ["origin", USER]] : [["origin", "acme"]]) {
    await project.git("clone", "--quiet", "--bare", project.root, bare(owner));
    await project.git("-C", bare(owner), "config", "receive.denyNonFastForwards", "true");
    await project.git("remote", "add", remote, `http://${HOST}/${owner}/shop.git`);
  }
  await project.git("config", "branch.main.remote", fork ? "upstream" : "origin");
  if (fork) await project.git("config", "remote.pushDefault", "origin");

  let ticks = 0;
  /** Each thing that happens takes a second of its own. */
  const now = () => new Date(Date.UTC(2026, 0, 1, 0, 0, ++ticks)).toISOString().replace(".000", "");
  const items = [];
  const nodes = new Map();
  const node = (__typename, fields) => {
    const made = {
      __typename,
      id: `N_${nodes.size}`,
      fullDatabaseId: String(5e9 + nodes.size),
      createdAt: now(),
      ...fields,
    };
    nodes.set(made.id, made);
    return made;
  };
  const open = (type, fields) => {
    const number = items.length + 1;
    const item = node(type, {
      number,
      url: `http://${HOST}/acme/${github.name}/${type === "Issue" ? "issues" : "pull"}/${number}`,
      state: "OPEN",
      said: [],
      events: [],
      comments: (page) => connection(item.said, page),
      timelineItems: (page) => connection(item.events, page),
      ...fields,
    });
    items.push(item);
    return item;
  };
  const find = (number) => items.find((item) => item.number === number && !item.isDeleted);
  const tip = (repository, branch) => project.git("-C", repository, "rev-parse", `refs/heads/${branch}`);
  const [rollups, logs] = [new Map(), new Map()];
  const fetchHead = async (pull) => {
    const head = await tip(heads, pull.headRefName);
    if (fork) await project.git("-C", upstream, "fetch", "--quiet", heads, head);
    return head;
  };
  const mergeTree = async (pull) =>
    await project.exec([
      "git",
      "-C",
      upstream,
      "merge-tree",
      "--write-tree",
      pull.baseRefName,
      await fetchHead(pull),
    ]);

  const repository = {
    id: "R_1",
    databaseId: 1,
    name: () => github.name,
    nameWithOwner: () => `acme/${github.name}`,
    owner: { __typename: "Organization", id: "O_1", login: "acme" },
    sshUrl: `git@${HOST}:acme/shop.git`,
    hasIssuesEnabled: true,
    hasWikiEnabled: false,
    mergeCommitAllowed: true,
    rebaseMergeAllowed: true,
    squashMergeAllowed: true,
    viewerPermission: fork ? "READ" : "WRITE",
    defaultBranchRef: { name: "main" },
    issues: ({ labels, states, ...page }) =>
      connection(
        items.filter((item) =>
          find(item.number) && states.includes(item.state) &&
          item.events.some(({ label }) => labels.includes(label?.name))
        ),
        page,
      ),
    pullRequests: ({ headRefName, states, ...page }) =>
      connection(
        items.filter((item) => item.headRefName === headRefName && states.includes(item.state)),
        page,
      ),
    issueOrPullRequest: ({ number }) =>
      find(number) ?? failure("NOT_FOUND", `Could not resolve to the number ${number}`),
    pullRequest: ({ number }) => find(number),
  };
  const root = {
    viewer: user(USER),
    node: ({ id }) => nodes.get(id),
    repository: ({ owner, name }) =>
      owner === "acme" && ["shop", github.name].includes(name)
        ? repository
        : failure("NOT_FOUND", "No repository"),
    async createPullRequest({ input: { title, body, baseRefName, headRefName: head } }) {
      assert.equal(head.includes(":") ? head.split(":")[0] : "acme", fork ? USER : "acme");
      const headRefName = head.split(":").at(-1);
      await Promise.all([tip(heads, headRefName), tip(upstream, baseRefName)]);
      const pull = open("PullRequest", {
        title,
        body,
        baseRefName,
        headRefName,
        headRepositoryOwner: user(fork ? USER : "acme"),
        isCrossRepository: fork,
        reviewed: [],
        reviews: (page) => connection(pull.reviewed, page),
        headRefOid: () => tip(heads, headRefName),
        mergeable: async () => (await mergeTree(pull)).code === 0 ? "MERGEABLE" : "CONFLICTING",
        statusCheckRollup: async () => rollups.get(await tip(heads, headRefName)),
      });
      return { pullRequest: pull };
    },
  };

  const answer = (operation, status, fields) => Response.json(operation.reply(status, fields), { status });
  const written = (comment) => ({
    id: Number(comment.fullDatabaseId),
    body: comment.body,
    updated_at: now(),
  });
  const REST = {
    "issues/create-comment": (operation, { body }) =>
      answer(operation, 201, written(github.comment(find(operation.params.issue_number), USER, body))),
    "issues/update-comment"(operation, { body }) {
      const comment = items.flatMap(({ said }) => said)
        .find(({ fullDatabaseId }) => Number(fullDatabaseId) === operation.params.comment_id);
      if (!comment) return Response.json({ message: "Not Found" }, { status: 404 });
      return answer(operation, 200, written(Object.assign(comment, { body, lastEditedAt: now() })));
    },
    "pulls/update"(operation, { body }) {
      find(operation.params.pull_number).body = body;
      // GitHub's own example of these two lists does not fit its schema.
      return answer(operation, 200, { body, labels: [], requested_teams: [] });
    },
    "repos/get-collaborator-permission-level"(operation) {
      if (fork) {
        return Response.json({ message: "Must have push access to view collaborator permission." }, {
          status: 403,
        });
      }
      const permission = github.writers.includes(operation.params.username) ? "write" : "read";
      return answer(operation, 200, { permission, role_name: permission, user: null });
    },
    "actions/download-job-logs-for-workflow-run"(operation) {
      operation.reply(302);
      return Response.redirect(`http://logs.${HOST}/${operation.params.job_id}`, 302);
    },
  };

  async function respond(request: Request): Promise<Response> {
    const { host, pathname } = new URL(request.url);
    if (host === `logs.${HOST}`) {
      const log = logs.get(Number(pathname.slice(1)));
      return new Response(log, { status: log ? 200 : 503 });
    }
    assert.equal(host, `api.${HOST}`);
    assert.equal(request.headers.get("authorization"), `token ${TOKEN}`);
    // A gh that is killed leaves its request half sent.
    const text = await request.text().catch(() => undefined);
    if (text === undefined) return new Response(null, { status: 400 });
    const body = text ? JSON.parse(text) : undefined;
    const call = { name: `${request.method} ${pathname}`, text };
    github.calls.push(call);
    const interrupted = await github.intercept?.(call);
    if (interrupted) return interrupted;
    if (pathname === "/graphql") return Response.json(await runQuery(body, root));
    assert.ok(pathname.startsWith(`/repos/acme/${github.name}/`), "An old name is redirected");
    const operation = operationFor(request.method, pathname, body);
    assert.ok((body?.body?.length ?? 0) <= 65_536, "The body is too long");
    return REST[operation.id](operation, body);
  }

  const faults = [];
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) =>
      respond(request).catch((error) => {
        faults.push(`${request.method} ${request.url}: ${error.message}`);
        return Response.json({ message: error.message }, { status: 400 });
      }),
  );
  const proxy = `http://127.0.0.1:${server.addr.port}`;
  const environment = Object.entries({
    HOME: project.home,
    PATH: project.bin,
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    GH_HOST: HOST,
    GH_TOKEN: TOKEN,
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_NO_EXTENSION_UPDATE_NOTIFIER: "1",
    GH_PROMPT_DISABLED: "1",
    GH_TELEMETRY: "false",
  }).map(([name, value]) => shellWord(`${name}=${value}`));
  Deno.writeTextFileSync(
    join(project.bin, "gh"),
    `#!/bin/sh\nexec env -i ${environment.join(" ")} ${shellWord(GH)} "$@"\n`,
    {
      mode: 0o755,
    },
  );

  const github = {
    upstream,
    heads,
    /** The remotes keep the first one. */
    name: "shop",
    writers: ["maintainer", "teammate"],
    calls: [],
    /** Requests and replies that GitHub's schemas do not allow. */
    faults,
    /** May answer a call in the stand-in's place. */
    intercept: undefined,
    /** How many polls have begun. */
    polls: () => github.calls.filter(({ text }) => text.includes("issues(labels")).length,
    pulls: () => items.filter(({ __typename }) => __typename === "PullRequest"),
    /** The harness's comments. */
    shown: (item) =>
      item.said.filter(({ body }) => body.startsWith("<!-- agent-harness")).map(({ body }) => body),

    issue: (title, body = "") => open("Issue", { title, body }),
    strangersPull: (headRefName) =>
      open("PullRequest", {
        headRefName,
        baseRefName: "main",
        isCrossRepository: true,
        headRepositoryOwner: user("stranger"),
      }),
    label: (issue, by) =>
      issue.events.push(node("LabeledEvent", { actor: user(by), label: { name: "agent-harness" } })),
    edit: (item, body) => Object.assign(item, { body, lastEditedAt: now() }),
    rename(issue, title) {
      issue.title = title;
      issue.events.push(node("RenamedTitleEvent", {}));
    },
    comment(item, by, body) {
      item.said.push(node("IssueComment", { author: user(by), body, viewerDidAuthor: by === USER }));
      return item.said.at(-1);
    },
    review(pull, by, state, body, lines = []) {
      const authorCanPushToRepository = github.writers.includes(by);
      const comments = (page) => connection(lines, page);
      pull.reviewed.push(
        node("PullRequestReview", { author: user(by), authorCanPushToRepository, state, body, comments }),
      );
    },
    async failCi(pull, log) {
      const run = (name, conclusion) =>
        node("CheckRun", {
          name,
          conclusion,
          databaseId: nodes.size,
          checkSuite: { app: { slug: "github-actions" } },
        });
      const runs = [
        run("lint", "SUCCESS"),
        run("test", "FAILURE"),
        node("StatusContext", { context: "cla", state: "SUCCESS" }),
      ];
      logs.set(runs[1].databaseId, log);
      const rollup = node("StatusCheckRollup", {
        state: "FAILURE",
        contexts: (page) => connection(runs, page),
      });
      rollups.set(await pull.headRefOid(), rollup);
    },
    /** Commits a file to a branch, as a person would from their own clone. */
    async push(branch, path, text) {
      const clone = Deno.makeTempDirSync({ dir: project.scratch });
      await project.git("clone", "--quiet", "--branch", branch, branch === "main" ? upstream : heads, clone);
      Deno.mkdirSync(join(clone, path, ".."), { recursive: true });
      Deno.writeTextFileSync(join(clone, path), text);
      await project.git("-C", clone, "add", "-A");
      await project.git("-C", clone, ...AS_MAINTAINER, "commit", "--quiet", "-m", `Change ${path}`);
      await project.git("-C", clone, "push", "--quiet");
      return await project.git("-C", clone, "rev-parse", "HEAD");
    },
    /** As a squash. */
    async merge(pull, by) {
      const { code, stdout } = await mergeTree(pull);
      assert.equal(code, 0, stdout);
      const oid = await project.git(
        "-C",
        upstream,
        ...AS_MAINTAINER,
        "commit-tree",
        "-p",
        "main",
        "-m",
        pull.title,
        stdout.trim(),
      );
      await project.git("-C", upstream, "update-ref", "refs/heads/main", oid);
      Object.assign(pull, { state: "MERGED", mergedBy: user(by), mergeCommit: { oid } });
      return oid;
    },
    close(pull, by) {
      pull.events.push(node("ClosedEvent", { actor: user(by) }));
      pull.state = "CLOSED";
    },
    async [Symbol.asyncDispose]() {
      await server.shutdown();
    },
  };
  return github;
}

const AS_MAINTAINER = ["-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com"];
