import assert from "node:assert/strict";
import { join } from "node:path";
import { TestProject } from "./support/project.ts";
import { fail } from "./support/scripted_agent.ts";
import { watching } from "./support/watching.ts";

function startReceiver(respond = (_count) => new Response("ok")) {
  const posts = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} },
    async (request) => {
      return respond(posts.push({ ...await request.json(), login: request.headers.get("authorization") }));
    },
  );
  return {
    posts,
    url: `http://127.0.0.1:${server.addr.port}/private-path`,
    [Symbol.dispose]: () => stop.abort(),
  };
}

Deno.test("each event is posted once, redacted, and reaches its script and the desktop", async () => {
  using receiver = startReceiver();
  const record = (name) => `cat >>"$HOME/${name}"\n`;
  await using project = await TestProject.create({
    config: { notify: { url: "env:WHERE", desktop: true } },
    env: { WHERE: receiver.url.replace("//", "//ann:pw@"), DB_PASSWORD: "correct-horse" },
    files: {
      ".harness/hooks/landed.sh": record("scripts"),
      ".harness/hooks/run_ended.sh": record("scripts"),
    },
    script: {
      reviewer: ({ task, attempt }) =>
        task === "a" && attempt === 1 ? fail("@channel is it correct-horse?", "ambiguity") : undefined,
    },
  });
  for (const name of ["notify-send", "osascript"]) {
    Deno.writeTextFileSync(join(project.bin, name), '#!/bin/sh\necho "$*" >>"$HOME/desktop"\n', {
      mode: 0o755,
    });
  }
  await project.queuePlanned();
  await project.loopUntilParked();
  await project.run("loop");
  await project.run("answer", "f", "No");
  await project.loopUntilDone();
  await project.run("land", "f");

  const { posts } = receiver;
  const events = ["parked", "run_ended", "committed", "run_ended", "landed"];
  assert.deepEqual(posts.map(({ event }) => event), events);
  assert.deepEqual(posts.map(({ feature }) => feature), ["f", null, "f", null, "f"]);
  assert.match(posts[0].text, /@\u200Bchannel is it \[?redacted/i);
  assert.match(posts[0].next, /agent-harness answer f/);
  assert.match(posts[2].text, /committed to feature\/f \(1 reviewed\): add f/);
  assert.equal(posts[0].login, `Basic ${btoa("ann:pw")}`);
  const kept = (name) => Deno.readTextFileSync(join(project.home, name));
  assert.deepEqual(kept("scripts").trim().split("\n").map((line) => JSON.parse(line).event), [
    "run_ended",
    "run_ended",
    "landed",
  ]);
  assert.equal(kept("desktop").match(/agent-harness: /g).length, events.length);
  assert.doesNotMatch(kept("desktop"), /correct-horse/);
  assert.ok(project.agent.calls.every(({ env }) => !("WHERE" in env)));
});

Deno.test("an address that does not answer holds up nothing, and is not quoted", async () => {
  const released = Promise.withResolvers();
  using receiver = startReceiver(() => released.promise);
  await using project = await TestProject.create({ config: { notify: { url: receiver.url } } });
  project.draft();
  await project.run("queue", "add", "add f", "--id", "f");
  await using loop = await watching(project);
  await loop.until(() => receiver.posts.length > 0);
  await project.run("approve", "f");
  await loop.until(/committed \w+ to feature\/f/);
  await loop.until(/warning: The notice "parked" was not sent: 127\.0\.0\.1:\d+ did not answer/);
  assert.doesNotMatch(loop.log(), /private-path/);
  released.resolve(new Response());
});

Deno.test("a run that cannot start says so, past a rate limit", async () => {
  using receiver = startReceiver((count) =>
    new Response(null, { status: count === 1 ? 429 : 204, headers: { "retry-after": "0.01" } })
  );
  await using project = await TestProject.create({ config: { roles: {}, notify: { url: receiver.url } } });
  await project.queue();
  const { code, stderr } = await project.try("loop");
  assert.deepEqual([code, receiver.posts.length], [2, 2]);
  assert.match(receiver.posts[1].text, /^The loop in repo has stopped on an error\. Cannot run the/);
  assert.doesNotMatch(stderr, /was not sent/);
});

Deno.test("an address that is added to a running loop hears of a refused landing, and of its retry", async () => {
  using receiver = startReceiver();
  await using project = await TestProject.create({ config: { store: { lease: 2 } } });
  await using loop = await watching(project, ["--land"]);
  project.configure({ notify: { url: receiver.url } });
  project.write("src/a.txt", "In the way\n");
  await project.queuePlanned();
  await loop.until(() => receiver.posts.some(({ text }) => /is held up.*src\/a\.txt/.test(text)));
  Deno.removeSync(join(project.root, "src/a.txt"));
  await loop.until(() => receiver.posts.at(-1).event === "landed");
  assert.deepEqual(receiver.posts.map(({ event }) => event), ["committed", "run_ended", "landed"]);
});
