// The little Markdown that the generated pages need. `deno fmt` lines it up afterwards.

export const NOTICE = "<!-- Written by `deno task docs`. Edit the source, not this page. -->";

export function code(text: string): string {
  return `\`${text}\``;
}

/** Help text as prose, in which a bare `<id>` would be taken for HTML. */
export function prose(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase())
    .replace(/`[^`]*`|\S*<\w+>/g, (found) => found.startsWith("`") ? found : code(found));
}

export function blocks(parts: string[]): string {
  return parts.filter((part) => part !== "").join("\n\n");
}
