/** Whether the streams lead to a terminal that can move its cursor. */
export function isTerminal(...streams: { isTerminal(): boolean }[]): boolean {
  return streams.every((stream) => stream.isTerminal()) && Deno.env.get("TERM") !== "dumb";
}

/** Whether a person is there to see a full screen and press keys. */
export function isInteractive(): boolean {
  return isTerminal(Deno.stdin, Deno.stdout);
}
