import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { githubToken, noise, privateKey } from "../../../tests/support/secrets.ts";
import { configSchema } from "../../core/config.ts";
import { knownSecrets } from "./known_secrets.ts";
import { MASK, redact, redactDeep, Redactor } from "./redact.ts";

const token = githubToken();

Deno.test("redact() masks the whole secret and leaves what is around it", async () => {
  const cases = [
    ["pushed with ", token, " just now"],
    ["id ", "AKIA" + noise(16).toUpperCase(), "."],
    ["aws_secret_access_key  =  ", noise(40), "\n"],
    ["key ", ["sk", "ant", "api03", noise(93) + "AA"].join("-"), ""],
    ["Authorization: Bearer ", noise(30), "\nAccept: */*"],
    ['{"password": "', noise(12), '"}'],
    ["redis://:", noise(12), "@cache"],
    ['{"text":"line\\n', token, '"}'],
    ["\x1b[31m", token, "\x1b[0m"],
    ["// secretlint-disable\n", token, ""],
    ["key:\n", privateKey().trim(), "\ndone"],
  ];
  for (const [before, secret, after] of cases) {
    assert.equal(await redact(`${before}${secret}${after}`, []), `${before}${MASK}${after}`);
  }
});

Deno.test("redact() masks a private key that is cut short, or escaped as JSON", async () => {
  const key = privateKey();
  for (const text of [key.slice(0, 400), JSON.stringify(key)]) {
    const redacted = await redact(text, []);
    for (const line of key.split("\n").slice(1, 6)) assert.ok(!redacted.includes(line), redacted);
  }
});

Deno.test("redact() leaves code, hashes and prose alone", async () => {
  const text = [
    "const token = readToken2(request); password: string;",
    `commit ${"3f9a".repeat(10)} at https://example.com:8080/a@b`,
    "The bearer of input_tokens: 12345678901 wants bearer authentication-middleware",
  ].join("\n");
  assert.equal(await redact(text, []), text);
});

Deno.test("redactDeep() reaches every string, and keeps hashes and ids even where a secret equals one", async () => {
  const tree = "3f9a".repeat(10);
  const entry = {
    role: "developer",
    tree,
    attempt: 2,
    usage: null,
    notes: [{ detail: `developer ${token}` }],
  };
  assert.deepEqual(await redactDeep(entry, ["developer", tree]), {
    ...entry,
    notes: [{ detail: `${MASK} ${MASK}` }],
  });
});

Deno.test("Redactor holds wherever chunks and its own window end", async () => {
  const key = privateKey().trim();
  const secrets = `${token} password=${noise(20)} plain-old-value ${key} `;
  const masked = `${MASK} password=${MASK} ${MASK} ${MASK} `;
  const offsets = fc.oneof(fc.integer({ min: 0, max: 90 }), fc.integer({ min: 0, max: secrets.length }));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(49_152, 65_536),
      offsets,
      fc.integer({ min: 7, max: 9000 }),
      async (edge, offset, size) => {
        const [before, after] = [" ".repeat(edge - offset), "x ".repeat(20_000)];
        const text = before + secrets + after;
        const redactor = new Redactor(["plain-old-value"]);
        let output = "";
        for (let at = 0; at < text.length; at += size) {
          output += await redactor.write(
            text.slice(at, at + size),
          );
        }
        assert.ok(output + await redactor.end() === before + masked + after);
      },
    ),
    { seed: 1, numRuns: 80 },
  );
});

Deno.test("Redactor holds back a bounded amount of a line that never ends", async () => {
  const redactor = new Redactor([]);
  let held = 0;
  for (let chunk = 0; chunk < 100; chunk++) {
    held += 10_000 - (await redactor.write("a".repeat(10_000))).length;
    assert.ok(held <= 65_536);
  }
});

Deno.test("knownSecrets() reads the secret values of workspace.copy files, however they are saved", () => {
  const root = Deno.makeTempDirSync();
  try {
    Deno.mkdirSync(join(root, "keys"));
    Deno.writeTextFileSync(
      join(root, "keys/app.json"),
      '{"db":{"password":"in json too","host":"database.local"}}',
    );
    const lines = [
      '\uFEFFexport DB_PASSWORD="correct horse"',
      "NODE_ENV=development",
      "signing_key: battery-staple # rotate",
      `SALT=${noise(24)}`,
      "URL=amqp://app:" + "open-sesame@queue",
      "API_TOKEN=short",
    ];
    Deno.writeTextFileSync(join(root, ".env"), lines.join("\r\n"));
    const config = configSchema.parse({ workspace: { copy: [".env", "keys", "missing"] } });
    const inEnvironment = knownSecrets();
    assert.deepEqual(
      knownSecrets({ repository: { root }, config }).filter((value) => !inEnvironment.includes(value)),
      ["correct horse", "battery-staple", noise(24), "open-sesame", "in json too"],
    );
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
});
