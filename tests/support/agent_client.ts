// The process of a scripted agent. It hands its call to the test, and says what the test tells it to.
const { stdout, exitCode } = await (await fetch(Deno.args[0], {
  method: "POST",
  body: JSON.stringify({
    env: Deno.env.toObject(),
    cwd: Deno.cwd(),
    pid: Deno.pid,
    prompt: await new Response(Deno.stdin.readable).text(),
  }),
})).json();
await new Blob([stdout]).stream().pipeTo(Deno.stdout.writable);
Deno.exit(exitCode);
