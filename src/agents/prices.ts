// What tokens cost: the config's `prices`, over the list that is built in. Nothing is fetched.
import type { ModelPrice } from "@pydantic/genai-prices";
import type { Config } from "../core/config.ts";
import type { Tokens } from "./usage_meter.ts";

export type Prices = Config["prices"];
/** Dollars per million tokens. */
export type Price = Prices[string];
/** Takes the names that one model goes by, the most exact first. */
export type PriceList = (...names: (string | undefined)[]) => Price | undefined;

export async function loadPrices(configured: Prices = {}): Promise<PriceList> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const lookUp = (model: string, providerId?: string): Price | undefined =>
    ratesOf(calcPrice({}, model, { providerId })?.model_price);

  function listed(name: string): Price | undefined {
    const [vendor, ...rest] = name.split("/");
    return rest.length > 0 && lookUp(rest.join("/"), vendor) || lookUp(bare(name));
  }

  /** Claude Code's aliases name no version, and its default model is often newer than the list. */
  function newestOfFamily(name: string): Price | undefined {
    const family = /(?:^|claude-)(opus|sonnet|haiku)/.exec(bare(name))?.[1];
    const newest = findProvider({ providerId: "anthropic" })?.models.map(({ id }) => id)
      .filter((id) => new RegExp(`^claude-${family}-\\d`).test(id))
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
    return newest ? lookUp(newest) : undefined;
  }

  const sources = [(name: string) => ownPrice(configured, name), listed, newestOfFamily];
  return (...names) =>
    sources.values().flatMap((source) => names.map((name) => name ? source(name) : undefined))
      .find((price) => price !== undefined);
}

export function ownPrice(configured: Prices = {}, name = ""): Price | undefined {
  const own = new Map(Object.entries(configured));
  return own.get(name) ?? own.get(bare(name));
}

export function costOf(tokens: Tokens, price: Price): number {
  const { input, output, cache_read = input, cache_write = input } = price;
  return (tokens.input * input + tokens.output * output + tokens.cache_read * cache_read +
    tokens.cache_write * cache_write) / 1e6;
}

/** Why a limit in dollars cannot hold for this model, and the line of the config that would make it. */
export function noPrice(provider: string, role: string, model?: string): { reason: string; hint: string } {
  const line = `"prices": {${JSON.stringify(model ?? "<model>")}: {"input": 1, "output": 10}}`;
  const cause = model ? `no price is known for ${model}` : "no model is named for it";
  const first = model ? "Give" : `Set roles.${role}.model. If that has no known price, give`;
  return {
    reason: `A limit in dollars cannot be counted for ${provider}, since ${cause}`,
    hint: `${first} its dollars per million tokens in harness.config.json, as in ${line}`,
  };
}

/** Less a vendor before it, and an option such as `[1m]` or `:high` after it. */
function bare(name: string): string {
  return name.replace(/^.*\/|\[\w+\]$|:[a-z]+$/g, "");
}

/** Higher tiers go by the size of one request, which a call's totals do not show, so the base rate counts. */
function ratesOf(price: ModelPrice | undefined): Price | undefined {
  const rate = (kind: keyof Price): number | undefined => {
    const given = price?.[`${kind}_mtok`];
    return typeof given === "object" ? given.base : given;
  };
  const [input, output] = [rate("input"), rate("output")];
  if (input === undefined || output === undefined) return undefined;
  return { input, output, cache_read: rate("cache_read"), cache_write: rate("cache_write") };
}
