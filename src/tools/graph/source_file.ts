import type { CachedOutline } from "./cache.ts";
import type { Language } from "./language.ts";
import type { Definition, Links, Outline } from "./outline.ts";

/** A file with its outline, each half of which is fetched and parsed when it is first asked for. */
export class SourceFile {
  readonly #fetch: (key: string) => CachedOutline;
  #links: Links | undefined;
  #definitions: Definition[] | undefined;

  /** `key` names its outline in the cache. */
  constructor(
    readonly path: string,
    readonly language: Language,
    readonly key: string,
    fetch: (key: string) => CachedOutline,
  ) {
    this.#fetch = fetch;
  }

  get links(): Links {
    return this.#links ??= JSON.parse(this.#fetch(this.key)[0]) as Links;
  }

  get definitions(): Definition[] {
    return this.#definitions ??= JSON.parse(this.#fetch(this.key)[1]) as Definition[];
  }
}

export function packOutline({ links, definitions }: Outline): CachedOutline {
  return [JSON.stringify(links), JSON.stringify(definitions)];
}
