import { fileName } from "./paths.ts";

export type Grammar = "typescript" | "tsx" | "javascript" | "python" | "go" | "rust" | "java";

/** `plain` files get a line-by-line symbol scan; a `manifest` only steers how imports resolve. */
export type Language = Grammar | "plain" | "manifest";

const EXTENSIONS: Record<Exclude<Language, "manifest">, string> = {
  typescript: "ts mts cts",
  tsx: "tsx",
  javascript: "js jsx mjs cjs",
  python: "py pyi",
  go: "go",
  rust: "rs",
  java: "java",
  plain: "astro bash c cc clj cpp cs cxx dart ex exs fs gql graphql groovy h hh hpp jl kt kts lua m ml mm " +
    "nim php pl pm proto ps1 rb scala sh sol sql svelte swift vue zig zsh",
};

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, extensions]) =>
    extensions.split(" ").map((extension) => [`.${extension}`, language as Language])
  ),
);

const MANIFEST = /^(package\.json|deno\.jsonc?|go\.mod|Cargo\.toml)$|[tj]sconfig.*\.json$/;

/** How the file is read, or undefined if it is not. */
export function languageOf(path: string): Language | undefined {
  const language = BY_EXTENSION.get(path.slice(path.lastIndexOf(".")).toLowerCase());
  if (language) return path.endsWith(".min.js") ? undefined : language;
  return MANIFEST.test(fileName(path)) ? "manifest" : undefined;
}
