import { z } from "zod";

/** Compiling a schema pays off only over many parses. Call this before the modules that define them load. */
export function expectFewParses(): void {
  z.config({ jitless: true });
}
