import { HarnessError } from "../../core/error.ts";

/** An error that ends the whole run, since every other feature would meet it too. */
export class Halt extends HarnessError {}
