// Made-up secrets, put together at run time so that no scanner finds one in the repository.
import { createHash, generateKeyPairSync } from "node:crypto";

export function noise(length: number, seed = ""): string {
  const block = (index: number) => createHash("sha512").update(`${seed}${index}`).digest("base64");
  return `7${Array.from({ length: length / 40 + 1 }, (_, index) => block(index)).join("").replace(/\W/g, "")}`
    .slice(0, length);
}

export function githubToken(seed = ""): string {
  return ["ghp", noise(36, seed)].join("_");
}

export function privateKey(): string {
  return generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  })
    .toString();
}
