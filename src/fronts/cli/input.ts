/** The text of a file, or of stdin for "-". It stops soon after `limit` characters, since a pipe may never end. */
export async function readInput(path: string, limit: number): Promise<string> {
  let text = "";
  const { readable } = path === "-" ? Deno.stdin : await Deno.open(path);
  for await (const chunk of readable.pipeThrough(new TextDecoderStream())) {
    if ((text += chunk).length > limit) break;
  }
  return text;
}
