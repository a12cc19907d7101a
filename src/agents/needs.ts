// Helps an adapter to say what its CLI needs of the sandbox.
import { join } from "node:path";
import { expandHome } from "../exec/places.ts";

export function folderIn(variable: string, fallback: string): string {
  return Deno.env.get(variable) || expandHome(fallback);
}

/** A folder that the CLI writes to. What the user's own sessions load from it stays as it is. */
export function stateFolder(folder: string, settings: string): { writable: string[]; readable: string[] } {
  return { writable: [folder], readable: settings.split(" ").map((name) => join(folder, name)) };
}

/** The vendor's hosts, and those of the endpoints that the CLI's settings or the environment name in their place. */
export function apiHosts(hosts: string, endpoints: string[] = []): string[] {
  const urls = [...endpoints, ...endpointsIn(Deno.env.toObject())];
  return [...hosts.split(" "), ...urls.flatMap((url) => URL.parse(url)?.hostname || [])];
}

export function endpointsIn(env: Record<string, string>): string[] {
  return Object.entries(env).filter(([name]) =>
    /^(?:ANTHROPIC|OPENAI|GOOGLE|GEMINI|XAI)_\w*BASE_URL$/.test(name)
  )
    .map(([, url]) => url);
}

export const ANTHROPIC_HOSTS = "api.anthropic.com platform.claude.com console.anthropic.com claude.ai";
export const OPENAI_HOSTS = "api.openai.com auth.openai.com chatgpt.com";
export const GOOGLE_HOSTS =
  "generativelanguage.googleapis.com cloudcode-pa.googleapis.com oauth2.googleapis.com";
/** For a CLI that works with any vendor. */
export const COMMON_HOSTS = `${ANTHROPIC_HOSTS} ${OPENAI_HOSTS} ${GOOGLE_HOSTS} api.x.ai openrouter.ai`;
