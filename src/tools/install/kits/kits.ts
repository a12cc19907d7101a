import type { KitName } from "../layout.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { Kit } from "./kit.ts";
import { pi } from "./pi.ts";
import { plugin } from "./plugin.ts";

export const KITS: Record<KitName, Kit> = { claude, codex, pi, plugin };
