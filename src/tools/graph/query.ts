// Ranks definitions by the words of a question. A rare word counts for more, and a name more than its path.
import { byScore, type Ranked } from "./excerpt.ts";
import { memoize } from "../../core/memoize.ts";
import type { Network } from "./network.ts";
import { type Definition, qualifiedName } from "./outline.ts";
import { fileName, folderOf, isTest } from "./paths.ts";

const FILLER = new Set(
  "a an and are be by do does for from how in is it of on or that the this to what when where which who why with"
    .split(" "),
);
const WEIGHTS = { name: 1, file: 0.5, owner: 0.4, calls: 0.3, signature: 0.25, folder: 0.25 };
/** A word that only begins another, as `auth` does `authenticate`. */
const PREFIX_WEIGHT = 0.6;
const TEST_WEIGHT = 0.5;
/** Matches weaker than this share of the best are noise. */
const CUTOFF = 0.15;
const MAX_TERMS = 64;

/** `parseHTTPHeaders` as parse, http and headers. */
function wordsOf(text: string): string[] {
  return text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\p{N}+/gu)?.map((word) => word.toLowerCase()) ??
    [];
}

/** Enough for `retries`, `retried` and `retrying` to meet. */
function stem(word: string): string {
  return word.replace(/(?<=..)ie[sd]$/, "y").replace(/(?<=...)(ing|ed|es|(?<!s)s|e)$/, "")
    .replace(/(?<=..)(.)\1$/, "$1");
}

export function rankForQuery(network: Network, question: string): Ranked[] {
  const words = wordsOf(question);
  const telling = words.filter((word) => !FILLER.has(word));
  const terms = [...new Set((telling.length > 0 ? telling : words).map(stem))].slice(0, MAX_TERMS);
  const spelled = new Set(question.toLowerCase().split(/[^\p{L}\p{N}_$.]+/u));
  const hint = new RegExp(terms.map((term) => term.replace(/(?<=..)y$/, "")).join("|"), "i");

  const stemOf = memoize(stem);
  const strengthsIn = memoize((text: string): number[] => {
    const stems = wordsOf(text).map(stemOf);
    const begins = (term: string): boolean => term.length > 3 && stems.some((each) => each.startsWith(term));
    return terms.map((term) => stems.includes(term) ? 1 : begins(term) ? PREFIX_WEIGHT : 0);
  });
  const match = (fields: Partial<Record<keyof typeof WEIGHTS, string>>): number[] | undefined => {
    let sums: number[] | undefined;
    for (const [field, text] of Object.entries(fields)) {
      if (!text || !hint.test(text)) continue;
      const weight = WEIGHTS[field as keyof typeof WEIGHTS];
      sums = strengthsIn(text).map((strength, index) => strength * weight + (sums?.[index] ?? 0));
    }
    return sums?.some(Boolean) ? sums : undefined;
  };

  const matches: { path: string; definition?: Definition; strengths: number[] }[] = [];
  for (const { path, definitions } of network.files.values()) {
    const place = { file: fileName(path), folder: folderOf(path) };
    for (const definition of definitions.length > 0 ? definitions : [undefined]) {
      const { name, owner, signature, calls } = definition ?? {};
      const strengths = match({ name, owner, signature, calls: calls?.join(" "), ...place });
      if (strengths) matches.push({ path, definition, strengths });
    }
  }

  const rarities = terms.map((_, index) => {
    const files = new Set(matches.filter(({ strengths }) => strengths[index]).map(({ path }) => path));
    return Math.log(1 + network.files.size / (files.size || 1));
  });
  const ranked = matches.map(({ path, definition, strengths }) => {
    const relevance = strengths.reduce((sum, strength, index) => sum + strength * (rarities[index] ?? 0), 0);
    const coverage = strengths.filter(Boolean).length / terms.length;
    const isNamed = definition &&
      [definition.name, qualifiedName(definition)].some((name) => spelled.has(name.toLowerCase()));
    const standing = (1 + Math.log1p(network.edgesTo(path).length) / 20) * (isTest(path) ? TEST_WEIGHT : 1);
    return {
      path,
      definition,
      score: relevance * (0.5 + coverage) * (isNamed ? 1 + coverage : 1) * standing,
    };
  }).sort(byScore);
  return ranked.filter(({ score }) => score >= CUTOFF * (ranked[0]?.score ?? 0));
}
