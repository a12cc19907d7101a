import { gitBytes } from "./git.ts";

/** The text of each blob, as stored: a BOM stays. */
export async function readBlobs(
  cwd: string,
  objects: readonly string[],
  env?: Record<string, string>,
): Promise<string[]> {
  if (objects.length === 0) return [];
  const bytes = await gitBytes(cwd, ["cat-file", "--batch"], { env, input: `${objects.join("\n")}\n` });
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let offset = 0;
  return objects.map(() => {
    const start = bytes.indexOf(0x0a, offset) + 1;
    // A header is "<object> blob <size>", or "<object> missing".
    const size = Number(decoder.decode(bytes.subarray(offset, start - 1)).split(" ")[2] ?? -1);
    offset = start + size + 1;
    return decoder.decode(bytes.subarray(start, start + size));
  });
}
