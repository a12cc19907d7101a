import { relative, resolve } from "node:path";
import type { Config } from "../../../core/config.ts";
import { HarnessError } from "../../../core/error.ts";
import { normalizeEntry } from "../../../core/footprint.ts";
import { plural } from "../../../core/text.ts";
import { askGit } from "../../../exec/git/git.ts";
import { findRepository, type Repository } from "../../../exec/git/repository.ts";
import { unlessMissing } from "../../../exec/system/files.ts";
import { notice, print, report, warn } from "../../../exec/system/output.ts";
import { DEFAULT_BUDGET } from "../../../tools/graph/excerpt.ts";
import type { Graph, GraphOptions } from "../../../tools/graph/graph.ts";
import { byNearness, type Impact, renderImpact } from "../../../tools/graph/impact.ts";
import { loadConfig } from "../../../tools/project/config.ts";
import { wholeNumber, wholeNumberOrZero } from "../../shared/options.ts";
import type { Command, Json } from "../command.ts";
import { indexProgress } from "../index_progress.ts";

export function addCommands(program: Command): void {
  const graph = program.command("graph")
    .description("search the code graph, which keeps itself up to date")
    .example('graph query "renew a loan"');
  const budgeted = (usage: string): Command =>
    graph.command(usage).json()
      .option("--budget <tokens>", `the most tokens to print (default: ${DEFAULT_BUDGET})`, wholeNumber);

  graph.command("index")
    .description("bring the index up to date and say what it holds")
    .example("graph index")
    .json()
    .action(index);
  budgeted("query <words...>")
    .description("find the definitions that match some words")
    .example('graph query "renew a loan" --budget 800')
    .action(query);
  budgeted("impact <paths...>")
    .description("list what depends on files, folders or globs")
    .example("graph impact src/loans.ts --depth 2")
    .option("--depth <imports>", "how far to follow (default: dependency_depth, or 1)", wholeNumberOrZero)
    .action(impact);
  budgeted("map")
    .description("outline the most used files and definitions")
    .example("graph map --budget 1000")
    .action(map);
}

interface Options extends Json {
  budget?: number;
  depth?: number;
}

const SKIPPED_SHOWN = 10;

/** The parsers are heavy, and the first page of help loads every command. */
const graphs = () => import("../../../tools/graph/graph.ts");

async function index(options: Options): Promise<void> {
  const { repository, settings } = await locate();
  const { warnings, graphifyVersion, ...totals } = await (await graphs()).indexGraph(repository, settings);
  warn(...warnings);
  const summary = { ...totals, graphify_version: graphifyVersion ?? null };
  report(options, summary, ({ files, symbols, edges, parsed, skipped, graphify_version }) =>
    [
      `${plural(files, "file")}, ${plural(symbols, "symbol")}, ${plural(edges, "edge")}; ` +
      `${plural(parsed, "file")} parsed${graphify_version ? "; graphify's graph merged" : ""}`,
      ...skipped.slice(0, SKIPPED_SHOWN).map(({ path, reason }) => `Skipped ${path}: ${reason}`),
      ...skipped.length > SKIPPED_SHOWN ? [`Skipped ${skipped.length} in all; --json lists them`] : [],
    ].join("\n"));
}

async function query(words: string[], { json, budget = DEFAULT_BUDGET }: Options): Promise<void> {
  const question = words.join(" ");
  if (!/[\p{L}\p{N}]/u.test(question)) {
    throw new HarnessError("usage", "The query has no words", {
      hint: 'agent-harness graph query "renew a loan"',
    });
  }
  const found = (await open()).graph.query(question, { budget, json });
  if (found) print(found);
  else notice("No definition matches within the budget. Try other words, or: agent-harness graph map");
}

async function map({ json, budget = DEFAULT_BUDGET }: Options): Promise<void> {
  print((await open()).graph.map({ budget, json }));
}

async function impact(typed: string[], { json, budget, depth }: Options): Promise<void> {
  const { repository, config, graph } = await open();
  depth ??= config.dependency_depth;
  const paths = typed.map((path) => toEntry(path, repository.root, graph));
  const found = await withDeleted(graph.impact(paths, depth), repository, graph, depth);
  if (found.changed.length === 0) {
    throw new HarnessError("usage", `No file matches ${typed.join(", ")}`, {
      hint: "Name files that git does not ignore, or find them with: agent-harness graph query <words>",
    });
  }
  warn(...found.unknown.map((path) => `No file matches ${path}`));
  // A script that reads JSON wants every dependent, unless it says otherwise.
  print(renderImpact(found, { json, budget: budget ?? (json ? Infinity : DEFAULT_BUDGET) }));
}

async function locate(): Promise<{ repository: Repository; config: Config; settings: GraphOptions }> {
  const repository = await findRepository(Deno.cwd());
  const config = loadConfig(repository.root);
  return {
    repository,
    config,
    settings: { graphifyDir: config.graphify.index_path, onProgress: indexProgress() },
  };
}

async function open(): Promise<{ repository: Repository; config: Config; graph: Graph }> {
  const { repository, config, settings } = await locate();
  const graph = await (await graphs()).openGraph(repository, settings);
  warn(...graph.warnings);
  return { repository, config, graph };
}

/** A path as typed in this folder, or else as these commands print it, from the top. */
function toEntry(typed: string, root: string, graph: Graph): string {
  const absolute = resolve(Deno.cwd(), typed.replaceAll("\\", "/"));
  const entry = normalizeEntry(relative(root, absolute)) ??
    normalizeEntry(relative(root, unlessMissing(() => Deno.realPathSync(absolute)) ?? absolute));
  if (entry === undefined) throw new HarnessError("usage", `${typed} is outside the repository at ${root}`);
  return !graph.listing.files.has(entry) && graph.listing.files.has(typed) ? typed : entry;
}

/** Imports of a deleted file no longer resolve, so the last commit has to say who made them. */
async function withDeleted(
  now: Impact,
  repository: Repository,
  graph: Graph,
  depth: number,
): Promise<Impact> {
  const tree = now.unknown.length > 0 &&
    await askGit(repository.root, ["rev-parse", "--verify", "-q", "HEAD"]);
  if (!tree) return now;
  const { openGraph } = await graphs();
  const before = (await openGraph(repository, { tree, graphifyDir: false })).impact(now.unknown, depth);
  const known = new Set([...now.changed, ...now.dependents.map(({ path }) => path)]);
  const orphans = before.dependents.filter(({ path }) => graph.files.has(path) && !known.has(path));
  return {
    changed: [...now.changed, ...before.changed],
    unknown: before.unknown,
    dependents: [...now.dependents, ...orphans].sort(byNearness),
  };
}
