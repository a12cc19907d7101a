// Parsers for option values.
import { InvalidArgumentError } from "commander";

export function wholeNumber(text: string): number {
  const value = Number(text.replace(/(?<=\d)[,_](?=\d{3})/g, ""));
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new InvalidArgumentError("Expected a whole number above 0.");
}

export function wholeNumberOrZero(text: string): number {
  return text === "0" ? 0 : wholeNumber(text);
}

export function dollars(text: string): number {
  const value = Number(text.replace(/^\$/, ""));
  if (Number.isFinite(value) && value > 0) return value;
  throw new InvalidArgumentError("Expected an amount in US dollars above 0, such as 5 or 2.50.");
}
