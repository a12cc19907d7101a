// A change adds no secret.
import { secretsIn } from "../../tools/secrets/in_change.ts";
import { type Evidence, inspection } from "./evidence.ts";

export const secrets: Evidence = inspection(({ feature }, span) => secretsIn(feature, span));
