// One repository on GitHub: all that this front reads there, and the one thing that it writes.
import { z } from "zod";
import { type ApiRequest, callApi, isRateLimit, parseReply, Refused } from "../../exec/git/github.ts";

export const LABEL = "agent-harness";

const text = z.string();
/** A person's login. A bot, or an account that is gone, has none. */
const person = z.object({ login: text.optional() }).nullish().transform((actor) => actor?.login);
const PERSON = "{ ... on User { login } }";
const PAGE = "pageInfo { hasNextPage endCursor }";

function nodes<T>(node: z.ZodType<T>): z.ZodType<T[]> {
  return z.object({ nodes: z.array(node.nullable()) }).nullable()
    .transform((list) => list?.nodes.filter((each) => each !== null) ?? []);
}

const namedSchema = z.object({ nameWithOwner: text.optional() });

const issueSchema = z.object({
  number: z.number(),
  title: text,
  body: text,
  lastEditedAt: text.nullable(),
  /** Labels, and changes of title, which have no `label`. */
  timelineItems: nodes(
    z.object({ id: text, createdAt: text, actor: person, label: z.object({ name: text }).optional() }),
  ),
});

const commentSchema = z.object({
  id: text,
  fullDatabaseId: text,
  author: person,
  body: text,
  createdAt: text,
  lastEditedAt: text.nullable(),
  viewerDidAuthor: z.boolean(),
});

const reviewSchema = z.object({
  id: text,
  author: person,
  authorCanPushToRepository: z.boolean(),
  state: text,
  body: text,
});

const lineCommentSchema = z.object({ path: text, originalLine: z.number().nullable(), body: text });

/** A check run, or a commit's status under the same names. */
const checkSchema = z.object({
  name: text,
  conclusion: text.nullish(),
  state: text.optional(),
  summary: text.nullable(),
  databaseId: z.number().nullish(),
  checkSuite: z.object({ app: z.object({ slug: text }).nullable() }).optional(),
});

const last = nodes(z.object({ id: text })).transform(([node]) => node?.id);
const pullRequestSchema = z.object({
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
  comments: last,
  reviews: z.object({ totalCount: z.number() }).nullable(),
  headRefOid: text,
  baseRefName: text,
  mergeable: text,
  mergedBy: person,
  mergeCommit: z.object({ oid: text }).nullable(),
  statusCheckRollup: z.object({ id: text, state: text }).nullable(),
  timelineItems: nodes(z.object({ actor: person })),
});

export type Issue = z.infer<typeof issueSchema>;
export type Comment = z.infer<typeof commentSchema>;
export type Review = z.infer<typeof reviewSchema>;
export type Check = z.infer<typeof checkSchema>;
export type PullRequest = z.infer<typeof pullRequestSchema>;

/** Enough of an issue or pull request to tell whether it needs a closer look. */
export type Glance = PullRequest | { comments: string | undefined };

const GLANCE = `fragment glance on IssueOrPullRequest {
  ... on Issue { comments(last: 1) { nodes { id } } }
  ... on PullRequest {
    state headRefOid baseRefName mergeable mergedBy ${PERSON} mergeCommit { oid }
    comments(last: 1) { nodes { id } }
    reviews(last: 1, states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]) { totalCount }
    statusCheckRollup { id state }
    timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { actor ${PERSON} } } }
  }
}`;

export class GitHubRepository {
  /** `owner/name`, as GitHub last spelled it. An old name still leads there, but takes no writes. */
  #name: string;
  readonly #host: string | undefined;
  /** By a name in an address, whether it leads here. */
  readonly #aliases = new Map<string, boolean>();

  /** `address` is `[host/]owner/name`. */
  constructor(private readonly cwd: string, address: string, private readonly signal?: AbortSignal) {
    const [name, owner, host] = address.split("/").reverse();
    [this.#name, this.#host] = [`${owner}/${name}`, host];
  }

  /** Whether a pull request's address is one of this repository's, and if so its number. */
  async numberOf(url: string | null | undefined): Promise<number | undefined> {
    const [, name, number] = /([^/]+\/[^/]+)\/pull\/(\d+)$/.exec(url ?? "") ?? [];
    if (!name) return undefined;
    if (name !== this.#name && !this.#aliases.has(name)) {
      // A query for what does not exist fails with a 200.
      const found = await this.#query(namedSchema, this.#within("nameWithOwner", name)).catch(unless(200));
      this.#aliases.set(name, found?.nameWithOwner === this.#name);
    }
    return name === this.#name || this.#aliases.get(name) ? Number(number) : undefined;
  }

  labelledIssues(): Promise<Issue[]> {
    return this.#pages(
      issueSchema,
      (after) =>
        this.#within(
          `nameWithOwner page: issues(labels: ["${LABEL}"], states: OPEN, first: 50, after: ${after}) {
        ${PAGE}
        nodes {
          number title body lastEditedAt
          timelineItems(last: 100, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]) { nodes {
            ... on LabeledEvent { id createdAt actor ${PERSON} label { name } }
            ... on RenamedTitleEvent { id createdAt }
          } }
        }
      }`,
        ),
    );
  }

  async defaultBranch(): Promise<string> {
    const schema = z.object({ defaultBranchRef: z.object({ name: text }) });
    return (await this.#query(schema, this.#within("defaultBranchRef { name }"))).defaultBranchRef.name;
  }

  /** All in one request, so that an idle poll costs the same however many there are. Those deleted are left out. */
  async glanceAt(numbers: number[]): Promise<Map<number, Glance>> {
    if (numbers.length === 0) return new Map();
    const fields = numbers.map((number) => `n${number}: issueOrPullRequest(number: ${number}) { ...glance }`);
    const schema = z.record(
      text,
      z.union([pullRequestSchema, z.strictObject({ comments: last })]).nullable(),
    );
    const found = await this.#query(schema, `${this.#within(fields.join("\n"))} ${GLANCE}`);
    return new Map(
      Object.entries(found).flatMap(([key, glance]) => glance ? [[Number(key.slice(1)), glance]] : []),
    );
  }

  comments(number: number): Promise<Comment[]> {
    return this.#pages(commentSchema, (after) => {
      const page = `{ page: comments(first: 100, after: ${after}) {
        ${PAGE} nodes { id fullDatabaseId author ${PERSON} body createdAt lastEditedAt viewerDidAuthor }
      } }`;
      return this.#within(
        `at: issueOrPullRequest(number: ${number}) { ... on Issue ${page} ... on PullRequest ${page} }`,
      );
    });
  }

  reviews(number: number): Promise<Review[]> {
    return this.#pages(
      reviewSchema,
      (after) =>
        this.#within(`at: pullRequest(number: ${number}) { page: reviews(first: 100, after: ${after}) {
        ${PAGE} nodes { id author ${PERSON} authorCanPushToRepository state body }
      } }`),
    );
  }

  lineComments({ id }: Review): Promise<z.infer<typeof lineCommentSchema>[]> {
    return this.#pages(
      lineCommentSchema,
      (after) =>
        `{ at: node(id: ${JSON.stringify(id)}) { ... on PullRequestReview {
        page: comments(first: 100, after: ${after}) { ${PAGE} nodes { path originalLine body } }
      } } }`,
    );
  }

  checks(rollup: string): Promise<Check[]> {
    return this.#pages(
      checkSchema,
      (after) =>
        `{ at: node(id: ${JSON.stringify(rollup)}) { ... on StatusCheckRollup {
        page: contexts(first: 100, after: ${after}) { ${PAGE} nodes {
          ... on CheckRun { name conclusion summary databaseId checkSuite { app { slug } } }
          ... on StatusContext { name: context state summary: description }
        } }
      } } }`,
    );
  }

  /** Only GitHub Actions keeps one, not for ever, and on another host, which a firewall may block. */
  async logOf({ databaseId, checkSuite }: Check): Promise<string | undefined> {
    if (checkSuite?.app?.slug !== "github-actions") return undefined;
    return await this.#rest({ path: `actions/jobs/${databaseId}/logs`, isLog: true }).catch((error) => {
      if (isRateLimit(error) || this.signal?.aborted) throw error;
      return undefined;
    });
  }

  async canWrite(login: string): Promise<boolean> {
    try {
      const reply = await this.#rest({ path: `collaborators/${encodeURIComponent(login)}/permission` });
      return ["admin", "write"].includes(parseReply(z.object({ permission: text }), reply).permission);
    } catch (error) {
      if (!(error instanceof Refused && error.status === 403)) return unless(404)(error) ?? false;
      // Someone who works from a fork is not told. That leaves the two owners: the repository's and the fork's.
      const { login: own } = await this.#query(z.object({ login: text }), "{ at: viewer { login } }");
      return [own, this.#name.split("/")[0]].some((name) => name?.toLowerCase() === login.toLowerCase());
    }
  }

  /** Replaces the comment `id`, or makes one if that is gone. Returns its id, and GitHub's time. */
  async putComment(
    number: number,
    id: string | undefined,
    body: string,
  ): Promise<{ id: string; at: string }> {
    const replaced = id &&
      await this.#rest({ method: "PATCH", path: `issues/comments/${id}`, body: { body } }).catch(unless(404));
    const reply = replaced ||
      await this.#rest({ method: "POST", path: `issues/${number}/comments`, body: { body } });
    const comment = parseReply(z.object({ id: z.number(), updated_at: text }), reply);
    return { id: String(comment.id), at: comment.updated_at };
  }

  #within(fields: string, repository = this.#name): string {
    const [owner, name] = repository.split("/").map((part) => JSON.stringify(part));
    return `{ at: repository(owner: ${owner}, name: ${name}) { ${fields} } }`;
  }

  async #pages<T>(node: z.ZodType<T>, query: (after: string) => string): Promise<T[]> {
    const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: text.nullable() });
    const schema = namedSchema.extend({ page: z.object({ pageInfo, nodes: z.array(node.nullable()) }) });
    const all: T[] = [];
    for (let cursor: string | null = null;;) {
      const { page, nameWithOwner }: z.infer<typeof schema> = await this.#query(
        schema,
        query(JSON.stringify(cursor)),
      );
      this.#name = nameWithOwner ?? this.#name;
      all.push(...page.nodes.filter((each) => each !== null));
      if (!page.pageInfo.hasNextPage) return all;
      cursor = page.pageInfo.endCursor;
    }
  }

  /** Each query names the way to what it wants `at`. */
  async #query<T>(schema: z.ZodType<T>, query: string): Promise<T> {
    const innermost = (value: unknown): unknown =>
      value && typeof value === "object" && "at" in value ? innermost(value.at) : value;
    const reply = await this.#call({ method: "POST", path: "graphql", body: { query } });
    return parseReply(z.object({ data: z.preprocess(innermost, schema) }), reply).data;
  }

  #rest(request: ApiRequest): Promise<string> {
    return this.#call({ ...request, path: `repos/${this.#name}/${request.path}` });
  }

  #call(request: ApiRequest): Promise<string> {
    return callApi(this.cwd, { ...request, host: this.#host, signal: this.signal });
  }
}

/** For `catch`: a refusal with one of these statuses comes to nothing. */
function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Refused && statuses.includes(error.status)) return undefined;
    throw error;
  };
}
