// How much there is to export.
import { type Lane, LANES } from "./parcels.ts";

export type Counts = Record<Lane, number>;

export function totalOf(counts: Counts): number {
  return LANES.reduce((total, lane) => total + counts[lane], 0);
}
