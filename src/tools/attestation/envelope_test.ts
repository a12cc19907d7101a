import { crypto as sigstore, dsse } from "@sigstore/core";
import assert from "node:assert/strict";
import { createPublicKey } from "node:crypto";
import { keyIdOf, openEnvelope, sealEnvelope } from "./envelope.ts";
import { signerOf } from "./signers.ts";

const pair = await crypto.subtle.generateKey("Ed25519", true, ["sign", "verify"]);
const key = {
  id: keyIdOf(new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey))),
  secret: pair.privateKey,
};
const statement = { request: "naïve ☕" };

Deno.test("Sigstore's library accepts an envelope, and no other payload under its signature", async () => {
  const { payloadType, payload, signatures: [{ sig }] } = JSON.parse(await sealEnvelope(statement, key));
  const publicKey = createPublicKey({
    key: await crypto.subtle.exportKey("jwk", pair.publicKey),
    format: "jwk",
  });
  const holds = (bytes) =>
    sigstore.verify(dsse.preAuthEncoding(payloadType, bytes), publicKey, Buffer.from(sig, "base64"));
  assert.deepEqual([holds(Buffer.from(payload, "base64")), holds(Buffer.from("{}"))], [true, false]);
});

Deno.test("an envelope opens as people's git saves it, and names only the keys that hold", async () => {
  const text = await sealEnvelope(statement, key);
  assert.deepEqual(await openEnvelope(`\uFEFF${text.replace("\n", "\r\n")}`), { statement, keys: [key.id] });
  const forged = { ...JSON.parse(text), payload: btoa("{}") };
  assert.deepEqual((await openEnvelope(JSON.stringify(forged))).keys, []);
});

Deno.test("a signer's line counts within its namespaces and dates", () => {
  const signer = (text) => signerOf(text, key.id, "2026-06-01T12:00:00.000Z");
  assert.equal(signer(`\uFEFF# Team\r\n\r\n  a@example.com  ${key.id} laptop\r\n`), "a@example.com");
  assert.equal(signer(`a namespaces="git,agent-harness",valid-before="20270101" ${key.id}`), "a");
  for (
    const options of [
      'namespaces="git"',
      'valid-before="20260101"',
      'valid-after="20270101Z"',
      "cert-authority",
    ]
  ) {
    assert.equal(signer(`a ${options} ${key.id}`), undefined, options);
  }
  assert.equal(signer(`#a ${key.id}`), undefined);
});
