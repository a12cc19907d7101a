// What a person who is away is told, and how each service wants it.
import type { Config } from "./config.ts";
import { oneLine, printable } from "./text.ts";

export interface Notice {
  event: "parked" | "committed" | "landed" | "run_ended";
  feature: string | null;
  text: string;
  /** The command that takes it further. */
  next: string | null;
}

export interface Post {
  url: URL;
  contentType: string;
  body: string;
}

type Format = NonNullable<Config["notify"]["format"]>;

/** Together, and escaped, they stay within Discord's 2,000 characters and ntfy's 4,096 bytes. */
const LONGEST = { text: 500, next: 400 };
const DISCORD_SUPPRESS_EMBEDS = 4;

/** `@name`, and the tags of Slack, Discord, Google Chat and Teams. */
const MENTION = /@(?=\S)|<(?=[!@#]|users\/|at\b)/gi;

const FORMATS: Record<Format, (notice: Notice, url: URL) => Post> = {
  json: (notice, url) => json(url, notice),
  slack: (notice, url) =>
    json(url, { text: escapeMarkup(prose(notice)), mrkdwn: false, unfurl_links: false, unfurl_media: false }),
  discord: (notice, url) =>
    json(url, {
      content: prose(notice).replace(/[\\*_~`|[\]<]/g, "\\$&"),
      allowed_mentions: { parse: [] },
      flags: DISCORD_SUPPRESS_EMBEDS,
    }),
  ntfy(notice, address) {
    const url = new URL(address);
    url.searchParams.set("title", titleOf(notice));
    return { url, contentType: "text/plain; charset=utf-8", body: prose(notice) };
  },
};

/** The variable that holds the address, if `notify.url` names one. */
export function addressVariable({ notify }: Config): string | undefined {
  return /^env:\s*(\w+)$/i.exec(notify.url ?? "")?.[1];
}

/** Short, and with no mention that a chat would act on: a space of no width follows each one's first sign. */
export function defused({ text, next, ...rest }: Notice): Notice {
  const line = (words: string, limit: number): string =>
    oneLine(printable(words).replace(MENTION, "$&\u200B"), limit);
  return { ...rest, text: line(text, LONGEST.text), next: next && line(next, LONGEST.next) };
}

export function postOf(notice: Notice, url: URL, format = formatOf(url)): Post {
  return FORMATS[format](notice, url);
}

export function titleOf({ event }: Notice): string {
  return `agent-harness: ${event.replace("_", " ")}`;
}

export function prose({ text, next }: Notice): string {
  return next ? `${text}\nNext: ${next}` : text;
}

export function escapeMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function formatOf({ hostname }: URL): Format {
  if (/^hooks\.slack(?:-gov)?\.com$/.test(hostname)) return "slack";
  if (/(?:^|\.)discord(?:app)?\.com$/.test(hostname)) return "discord";
  return hostname.startsWith("ntfy.") ? "ntfy" : "json";
}

function json(url: URL, value: object): Post {
  return { url, contentType: "application/json", body: JSON.stringify(value) };
}
