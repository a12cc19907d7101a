// The task graph, drawn like a commit graph: one task a row, with a lane down to each task that waits for it.
import type { TaskGraph } from "../../../core/schedule.ts";

export interface GraphRow {
  id: string;
  /** The lanes on the task's own line, and on the lines below it. All are equally wide. */
  node: string;
  below: string;
}

export function graphRows({ order, edges }: Pick<TaskGraph, "order" | "edges">): GraphRow[] {
  const dependents = (id: string): string[] => edges.filter(({ from }) => from === id).map(({ to }) => to);
  /** In each lane, the tasks that it has yet to reach. */
  const lanes: Set<string>[] = [];
  const rows = order.map((id) => {
    while (lanes.at(-1)?.size === 0) lanes.pop();
    const joins = lanes.map((lane) => lane.delete(id));
    const first = joins.indexOf(true);
    // A task takes over the outermost lane if that ends in it, so a chain stays in one column.
    if (joins.at(-1) && lanes.at(-1)?.size === 0) lanes.pop();
    const cells = lanes.map((lane, index) => {
      const crossed = first !== -1 && index >= first;
      const goesOn = lane.size > 0;
      if (!joins[index]) return (goesOn ? "│" : crossed ? "─" : " ") + (crossed ? "─" : " ");
      return `${index === first ? goesOn ? "├" : "╰" : goesOn ? "┼" : "┴"}─`;
    });
    lanes.push(new Set(dependents(id)));
    return { id, node: `${cells.join("")}●`, below: lanes.map(({ size }) => size > 0 ? "│" : " ").join(" ") };
  });
  const width = Math.max(0, ...rows.map(({ node }) => node.length));
  return rows.map(({ id, node, below }) => ({ id, node: node.padEnd(width), below: below.padEnd(width) }));
}
