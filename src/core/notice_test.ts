import assert from "node:assert/strict";
import { defused, postOf } from "./notice.ts";

const NEXT = 'agent-harness answer f "<your answer>"';
const post = (url, text) =>
  postOf(defused({ event: "parked", feature: "f", text, next: NEXT }), new URL(url));

const SLACK = "https://hooks.slack.com/services/T0/B0/x";
const DISCORD = "https://discord.com/api/webhooks/1/x";
const NTFY = "https://ntfy.sh/topic?auth=x";

Deno.test("each service gets its own format, and any other address the four fields", () => {
  const text = "Is a_b & *c* right?";
  assert.deepEqual(JSON.parse(post("https://example.com/slack.com", text).body), {
    event: "parked",
    feature: "f",
    text,
    next: NEXT,
  });
  assert.deepEqual(JSON.parse(post(SLACK, text).body), {
    text: 'Is a_b &amp; *c* right?\nNext: agent-harness answer f "&lt;your answer&gt;"',
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  });
  assert.deepEqual(JSON.parse(post(DISCORD, text).body), {
    content: 'Is a\\_b & \\*c\\* right?\nNext: agent-harness answer f "\\<your answer>"',
    allowed_mentions: { parse: [] },
    flags: 4,
  });
  const { url, body } = post(NTFY, text);
  assert.deepEqual([...url.searchParams], [["auth", "x"], ["title", "agent-harness: parked"]]);
  assert.equal(body, `${text}\nNext: ${NEXT}`);
});

Deno.test("no format carries a mention", () => {
  const text = "@everyone @\x1b[0mhere <!channel> <@U123> <@&99> <#C1> <users/all> <at>Ann</at>";
  for (const url of ["https://example.com", SLACK, DISCORD, NTFY]) {
    assert.doesNotMatch(post(url, text).body, /@[\w&]|<[!@#]|<users|<at/, url);
  }
});

Deno.test("the longest notice fits each service's limit", () => {
  const longest = (url, sign) =>
    postOf(defused({ event: "parked", text: sign.repeat(9000), next: sign.repeat(9000) }), new URL(url)).body;
  assert.ok(JSON.parse(longest(DISCORD, "*")).content.length <= 2000);
  assert.ok(new TextEncoder().encode(longest(NTFY, "😀")).length <= 4096);
});
