import type { Edge } from "./edges.ts";
import type { SourceFile } from "./source_file.ts";

/** Files and the edges between them, to be walked in either direction. */
export class Network {
  #outgoing: Map<string, Edge[]> | undefined;
  #incoming: Map<string, Edge[]> | undefined;

  /** An edge may also lead to a file that is not source, such as a style sheet. */
  constructor(readonly files: ReadonlyMap<string, SourceFile>, readonly edges: readonly Edge[]) {}

  edgesFrom(path: string): readonly Edge[] {
    return (this.#outgoing ??= Map.groupBy(this.edges, ({ from }) => from)).get(path) ?? [];
  }

  edgesTo(path: string): readonly Edge[] {
    return (this.#incoming ??= Map.groupBy(this.edges, ({ to }) => to)).get(path) ?? [];
  }
}
