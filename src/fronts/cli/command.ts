// Commander's command, with what nearly every one of ours has.
import { Command as Commander, Option } from "commander";

export interface Json {
  json?: boolean;
}

export class Command extends Commander {
  /** Whole command lines. The help ends with them, and the manual lists them. */
  readonly examples: string[] = [];

  override createCommand(name?: string): Command {
    return new Command(name);
  }

  example(words: string): this {
    const heading = this.examples.length === 0 ? "\nFor example:\n" : "";
    this.examples.push(`agent-harness ${words}`);
    return this.addHelpText("after", `${heading}  agent-harness ${words}`);
  }

  json(description = "print JSON"): this {
    return this.option("--json", description);
  }

  choice(flags: string, description: string, values: readonly string[]): this {
    return this.addOption(new Option(flags, description).choices(values));
  }

  /** An option that cannot go with the `others`. */
  exclusive(flags: string, description: string, ...others: string[]): this {
    return this.addOption(new Option(flags, description).conflicts(others));
  }
}
