// Parsers for option values, and the one way in which a command gets its example.
import { type Command, InvalidArgumentError } from "commander";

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

/** Adds a subcommand whose help ends with these examples. */
export function subcommand(
  parent: Command,
  usage: string,
  description: string,
  ...examples: string[]
): Command {
  const lines = examples.map((example) => `  agent-harness ${example}`).join("\n");
  return parent.command(usage).description(description)
    .addHelpText("after", `\nExample${examples.length > 1 ? "s" : ""}:\n${lines}`);
}
