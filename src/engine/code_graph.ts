// What the pipeline asks of the code graph. It reads the base commit, so the same plan always gets the same answer.
import { fenced } from "../core/documents/markdown.ts";
import type { Drafter } from "../core/chain.ts";
import { titleOf } from "../core/commit_message.ts";
import type { Facts } from "../core/facts.ts";
import type { Graph } from "../tools/graph/graph.ts";
import type { Section } from "./calls/brief.ts";
import type { Feature } from "./feature/feature.ts";
import { readNarrative } from "./narrative.ts";

const BUDGETS = { map: 400, query: 800, impact: 400 };
const MAX_QUERY_LENGTH = 2000;

export async function graphOfBase({ project, home }: Feature, { progress, config }: Facts): Promise<Graph> {
  // The parsers are heavy, and most commands never need them.
  const { openGraph } = await import("../tools/graph/graph.ts");
  return await openGraph(project.repository, {
    dir: home,
    tree: progress.base.commit,
    graphifyDir: config.graphify.index_path,
  });
}

/** A start for the roles that draft from the code, which saves them the broad searches. */
export async function orientation(
  feature: Feature,
  facts: Facts,
  role: "researcher" | "architect" | "planner",
): Promise<Section[]> {
  const narrative = role === "planner" ? undefined : readNarrative(feature.project);
  return [
    ["An account of the repository, which may be out of date", narrative && fenced(narrative, "markdown")],
    ...await excerpts(await graphOfBase(feature, facts), facts, role),
  ];
}

async function excerpts(graph: Graph, facts: Facts, role: Drafter): Promise<Section[]> {
  if (graph.files.size === 0) return [];
  const { contextPack = "" } = facts.chain;
  const matches: Section = ["Code graph: definitions that match the request", matchesIn(graph, facts)];
  if (role === "researcher") {
    return [["Code graph: the repository", graph.map({ budget: BUDGETS.map })], matches];
  }

  const named = [...new Set(contextPack.match(/[\w@./[\]-]+\.\w+/g))].filter((path) => graph.files.has(path));
  if (named.length === 0) return [matches];
  const { renderImpact } = await import("../tools/graph/impact.ts");
  const impact = renderImpact(graph.impact(named), { budget: BUDGETS.impact });
  // The researcher was given the matches, and has kept those that matter.
  return [["Code graph: what depends on the files that the context pack names", impact]];
}

export function matchesIn(graph: Graph, { chain, progress }: Facts): string {
  const words = [
    titleOf(progress.opened.description),
    ...chain.discovery?.criteria.map(({ text }) => text) ?? [],
  ];
  return graph.query(words.join(" ").slice(0, MAX_QUERY_LENGTH), { budget: BUDGETS.query });
}
