// A feature's id names its folder and its branch, so it has to be safe as both.

const MAX_LENGTH = 60;

export function isFeatureId(id: string): boolean {
  return /^[a-z\d][\w.-]{0,99}$/i.test(id) && !/\.\.|\.$|\.lock$/.test(id);
}

/** A readable id for a request, with a number after it if it would be taken. */
export function idFor(description: string, isTaken: (id: string) => boolean): string {
  const firstLine = description.split("\n").find((line) => /[\p{L}\p{N}]/u.test(line)) ?? "";
  const words = firstLine.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z\d]+/g);
  const stem = words?.join("-").slice(0, MAX_LENGTH).replace(/-$/, "") ?? "feature";
  let id = stem;
  for (let number = 2; isTaken(id); number++) id = `${stem}-${number}`;
  return id;
}
