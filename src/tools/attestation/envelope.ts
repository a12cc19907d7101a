// A DSSE envelope around an in-toto statement, signed with Ed25519. A key's id is its public half, as SSH writes it.
import { z } from "zod";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";
const KEY_TYPE = "ssh-ed25519";
/** In SSH's wire format the key's 32 bytes follow its type, each behind its length. */
const KEY_HEADER = new TextEncoder().encode(`\0\0\0\x0b${KEY_TYPE}\0\0\0\x20`);

const envelopeSchema = z.object({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: z.base64(),
  signatures: z.array(z.object({ keyid: z.string(), sig: z.base64() })),
});

export interface SigningKey {
  id: string;
  secret: CryptoKey;
}

export function keyIdOf(publicKey: Uint8Array): string {
  return `${KEY_TYPE} ${new Uint8Array([...KEY_HEADER, ...publicKey]).toBase64()}`;
}

/** One line of text. */
export async function sealEnvelope(statement: object, { id, secret }: SigningKey): Promise<string> {
  const payload = JSON.stringify(statement);
  const sig = new Uint8Array(await crypto.subtle.sign("Ed25519", secret, signedBytes(payload))).toBase64();
  const envelope: z.infer<typeof envelopeSchema> = {
    payloadType: PAYLOAD_TYPE,
    payload: new TextEncoder().encode(payload).toBase64(),
    signatures: [{ keyid: id, sig }],
  };
  return `${JSON.stringify(envelope)}\n`;
}

/** `keys` are those whose signatures hold. Throws if the text is no envelope. */
export async function openEnvelope(text: string): Promise<{ statement: unknown; keys: string[] }> {
  const envelope = envelopeSchema.parse(JSON.parse(text.trim()));
  const payload = new TextDecoder().decode(Uint8Array.fromBase64(envelope.payload));
  const keys: string[] = [];
  for (const { keyid, sig } of envelope.signatures) {
    if (await holds(keyid, sig, payload).catch(() => false)) keys.push(keyid);
  }
  return { statement: JSON.parse(payload), keys };
}

async function holds(keyid: string, signature: string, payload: string): Promise<boolean> {
  const bytes = Uint8Array.fromBase64(keyid.slice(KEY_TYPE.length + 1)).slice(KEY_HEADER.length);
  const key = await crypto.subtle.importKey("raw", bytes, "Ed25519", false, ["verify"]);
  return keyIdOf(bytes) === keyid &&
    await crypto.subtle.verify("Ed25519", key, Uint8Array.fromBase64(signature), signedBytes(payload));
}

function signedBytes(payload: string): Uint8Array<ArrayBuffer> {
  const encoder = new TextEncoder();
  return encoder.encode(
    `DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${encoder.encode(payload).length} ${payload}`,
  );
}
