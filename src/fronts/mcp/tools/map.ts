// The code graph, and the narrative that a model writes from it.
import { z } from "zod";
import { HarnessError } from "../../../core/error.ts";
import { normalizeEntry } from "../../../core/footprint.ts";
import { plural } from "../../../core/text.ts";
import { MAX_NARRATIVE_LENGTH, NARRATIVE_FILE } from "../../../engine/harness/pure.ts";
import { findRepository } from "../../../exec/git/repository.ts";
import { DEFAULT_BUDGET } from "../../../tools/graph/excerpt.ts";
import type { Graph } from "../../../tools/graph/graph.ts";
import { renderImpact } from "../../../tools/graph/impact.ts";
import { type Context, fromTop, type Tool, tool } from "../tool.ts";
import instructions from "../../../../templates/map_narrative.md" with { type: "text" };

const mapSchema = z.object({
  files: z.number(),
  /** Where the narrative was saved, if the client's model gave one. */
  narrative: z.string().nullable(),
  next_tool: z.string().nullable(),
  text: z.string(),
});

const SAVED = `The narrative is in ${NARRATIVE_FILE}. It is meant to be committed.`;

const mapCodebase = tool({
  name: "map_codebase",
  description: "Index the repository, outline it, and have its narrative written afresh.",
  effect: "replaces",
  input: {},
  output: mapSchema,
  run: (_, context) => map(context),
});

const refreshMap = tool({
  name: "refresh_map",
  description: "Index what has changed, and have the narrative that is there brought up to date.",
  effect: "replaces",
  input: {},
  output: mapSchema,
  run: async (_, context) => await map(context, await context.harness.readNarrative()),
});

const writeMapNarrative = tool({
  name: "write_map_narrative",
  description: `Save the narrative that map_codebase or refresh_map asked for. Replaces ${NARRATIVE_FILE}.`,
  effect: "replaces",
  input: { narrative: z.string() },
  output: z.object({ narrative: z.string(), text: z.string() }),
  async run({ narrative }, { harness }) {
    await harness.writeNarrative(narrative);
    return { narrative: NARRATIVE_FILE, text: SAVED };
  },
});

const queryGraph = tool({
  name: "query_graph",
  description: "Find the definitions that match some words, or what depends on some paths. " +
    "It needs no set-up, sees uncommitted work, and costs fewer tokens than reading files.",
  effect: "reads",
  input: {
    query: z.string().max(2000).optional().describe("Words, as in: renew a loan"),
    impact_of: z.array(z.string()).optional().describe("Files, folders or globs, from the repository's top"),
    budget: z.number().int().positive().default(DEFAULT_BUDGET).describe("The most tokens for each answer"),
  },
  output: z.object({ text: z.string() }),
  async run({ query, impact_of: paths = [], budget }, context) {
    if (!query?.trim() && paths.length === 0) {
      throw new HarnessError("usage", "There is nothing to look for", { hint: "Give query or impact_of" });
    }
    const graph = await graphOf(context);
    const entries = fromTop(context.harness, paths).map((path) => normalizeEntry(path) ?? path);
    const impact = graph.impact(entries, context.harness.config.dependency_depth);
    const parts = [
      query?.trim() && (graph.query(query, { budget }) || "No definition matches within the budget."),
      impact.changed.length > 0 && renderImpact(impact, { budget }),
      ...impact.unknown.map((path) => `No file matches ${path}`),
      ...graph.warnings,
    ];
    return { text: parts.filter(Boolean).join("\n\n") };
  },
});

export const MAP_TOOLS: Tool[] = [mapCodebase, refreshMap, writeMapNarrative, queryGraph];

async function map(context: Context, earlier?: string): Promise<z.infer<typeof mapSchema>> {
  const graph = await graphOf(context);
  const files = graph.files.size;
  const indexed = [`Indexed ${plural(files, "source file")}.`, ...graph.warnings].join("\n");
  const prompt = [
    instructions.trim(),
    `# Outline\n\n${graph.map({ budget: DEFAULT_BUDGET })}`,
    ...earlier ? [`# Earlier account\n\n${earlier}`] : [],
  ].join("\n\n");
  const sampled = await context.host.sample(prompt);
  if (sampled && sampled.length <= MAX_NARRATIVE_LENGTH) {
    await context.harness.writeNarrative(sampled);
    return { files, narrative: NARRATIVE_FILE, next_tool: null, text: `${indexed}\n${SAVED}` };
  }
  const text = [indexed, prompt, "Then call write_map_narrative with your account."].join("\n\n");
  return { files, narrative: null, next_tool: "write_map_narrative", text };
}

async function graphOf({ harness: { root, config }, host }: Context): Promise<Graph> {
  const repository = await findRepository(root);
  // The parsers are heavy, and a client starts this server with every session.
  const { openGraph } = await import("../../../tools/graph/graph.ts");
  host.progress("indexing the code");
  return await openGraph(repository, { graphifyDir: config.graphify.index_path });
}
