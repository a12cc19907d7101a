// The user's signing key. It is made on first use, in a folder that the sandbox hides from agents and checks.
import { join } from "node:path";
import { z } from "zod";
import { HarnessError } from "../../core/error.ts";
import { keysFolder } from "../../exec/places.ts";
import { exists, readText, remove } from "../../exec/system/files.ts";
import { keyIdOf, type SigningKey } from "./envelope.ts";

const keySchema = z.object({ kty: z.string(), crv: z.string(), x: z.string(), d: z.string() });

export async function signingKey(): Promise<SigningKey> {
  const path = join(keysFolder(), "signing-key.json");
  if (!exists(path)) await makeKey(path);
  try {
    const jwk = keySchema.parse(JSON.parse(readText(path) ?? ""));
    return {
      id: keyIdOf(Uint8Array.fromBase64(jwk.x, { alphabet: "base64url" })),
      secret: await crypto.subtle.importKey("jwk", jwk, "Ed25519", false, ["sign"]),
    };
  } catch (cause) {
    throw new HarnessError("operational", `${path} is not an Ed25519 key`, {
      cause,
      hint: "Restore it; or delete it, and run agent-harness doctor for a new one",
    });
  }
}

async function makeKey(path: string): Promise<void> {
  const { privateKey } = await crypto.subtle.generateKey("Ed25519", true, [
    "sign",
    "verify",
  ]) as CryptoKeyPair;
  const draft = `${path}.${crypto.randomUUID()}`;
  Deno.mkdirSync(keysFolder(), { recursive: true, mode: 0o700 });
  Deno.writeTextFileSync(draft, JSON.stringify(await crypto.subtle.exportKey("jwk", privateKey)), {
    mode: 0o600,
  });
  try {
    // Unlike a rename, this leaves the key of a process that got there first.
    Deno.linkSync(draft, path);
  } catch (error) {
    if (!exists(path)) throw error;
  } finally {
    remove(draft);
  }
}
