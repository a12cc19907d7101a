// A scripted model on loopback, behind Anthropic's, OpenAI's and Google's APIs at once, with one shape of
// script for all. The agent CLI that talks to it is real; only the model is not.
import { chatApi, geminiApi, type ModelApi, responsesApi } from "./model_apis.ts";

export interface ModelRequest {
  model: string;
  system: string;
  /** The text of the first user message: the prompt, after whatever the client puts before it. */
  prompt: string;
  /** How many times the model has already answered in this conversation. */
  turn: number;
  /** The results of the tools that the previous answer called, in the order of the calls. */
  lastToolResults: ToolResult[];
  /** The names of the tools on offer. */
  tools: string[];
  /** Set in a subagent's conversation. */
  agentId: string | undefined;
  /** As it was sent, so in another shape under another API. */
  body: MessagesBody;
}

export interface ToolResult {
  text: string;
  /** OpenAI's APIs have no such flag, so there it is always false. */
  isError: boolean;
}

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

export interface ModelUsage {
  input_tokens?: number;
  output_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_read_input_tokens?: number;
}

/** Usage defaults to 100 tokens in and 10 out. */
export type ModelAnswer = ({ text: string; tools?: ToolCall[] } | { text?: string; tools: ToolCall[] }) & {
  usage?: ModelUsage;
  /** Answers in text, though Claude Code asks for structured output. */
  ignoresSchema?: boolean;
};

export interface ModelError {
  status: number;
  headers?: Record<string, string>;
  /** A message, or the API's whole error object. */
  error: string | { type: string; message: string };
}

export type ModelReply = ModelAnswer | ModelError;
export type ModelScript = (request: ModelRequest) => ModelReply | Promise<ModelReply>;

export interface ModelServer extends AsyncDisposable {
  url: string;
  requests: ModelRequest[];
}

export interface MessagesBody {
  model: string;
  system?: Content;
  messages: { role: string; content: Content }[];
  tools?: { name: string; input_schema: { properties: object } }[];
}

type Content = string | Block[];

interface Block {
  type: string;
  text?: string;
  id?: string;
  tool_use_id?: string;
  content?: Content;
  is_error?: boolean;
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const messagesApi: ModelApi = {
  path: /^\/v1\/messages$/,
  describe: (body, http) => describe(body, http.headers.get("x-claude-code-agent-id") ?? undefined),
  answer: (given, request) => answer(structured(given, request), request),
  refuse,
};

const APIS = [messagesApi, responsesApi, chatApi, geminiApi];

/** What the script throws, such as a failed assertion, is thrown again when the server is disposed of. */
export function startModelServer(script: ModelScript): ModelServer {
  const requests: ModelRequest[] = [];
  const thrown: unknown[] = [];
  const closing = Promise.withResolvers<ModelError>();

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (http) => {
    const api = APIS.find(({ path }) => path.test(new URL(http.url).pathname));
    if (!api) return refuse({ status: 404, error: "Not scripted" });
    // A client that is killed half-way through its request is no fault of the script.
    const body: MessagesBody | undefined = await http.json().catch(() => undefined);
    if (!body) return refuse({ status: 400, error: "Not JSON" });
    const request = api.describe(body, http);
    requests.push(request);
    try {
      const reply = await Promise.race([script(request), closing.promise]);
      return "status" in reply ? api.refuse(reply) : api.answer(reply, request);
    } catch (error) {
      thrown.push(error);
      return api.refuse({ status: 400, error: `The script threw: ${error}` });
    }
  });

  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    async [Symbol.asyncDispose]() {
      closing.resolve({ status: 503, error: "The test is over" });
      await server.shutdown();
      if (thrown.length > 0) throw thrown[0];
    },
  };
}

function describe(body: MessagesBody, agentId: string | undefined): ModelRequest {
  const answers = body.messages.filter(({ role }) => role === "assistant");
  const everything = body.messages.flatMap(({ content }) => blocks(content));
  const lastToolResults = blocks(answers.at(-1)?.content)
    .flatMap(({ id }) => everything.filter((block) => id !== undefined && block.tool_use_id === id))
    .map((block) => ({ text: textOf(block.content), isError: block.is_error ?? false }));
  return {
    model: body.model,
    system: textOf(body.system),
    prompt: textOf(body.messages.find(({ role }) => role === "user")?.content),
    turn: answers.length,
    lastToolResults,
    tools: body.tools?.map(({ name }) => name) ?? [],
    agentId,
    body,
  };
}

function blocks(content: Content = []): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function textOf(content: Content | undefined): string {
  return blocks(content).flatMap(({ text }) => text ?? []).join("\n");
}

function refuse({ status, headers, error }: ModelError): Response {
  const detail = typeof error === "string"
    ? { type: ERROR_TYPES[status] ?? "api_error", message: error }
    : error;
  return Response.json({ type: "error", error: detail }, { status, headers });
}

/** Where Claude Code offers a tool for the reply, a model gives its document or verdict to that. */
function structured(given: ModelAnswer, { body }: ModelRequest): ModelAnswer {
  const tool = body.tools?.find(({ name }) => name === "StructuredOutput");
  const { text, tools, usage, ignoresSchema } = given;
  if (!tool || tools?.length || ignoresSchema) return given;
  const isDocument = "document" in tool.input_schema.properties;
  if (!isDocument && !text.startsWith("{")) return given;
  return { usage, tools: [{ name: tool.name, input: isDocument ? { document: text } : JSON.parse(text) }] };
}

function answer({ text, tools = [], usage: given }: ModelAnswer, { model }: ModelRequest): Response {
  const usage = { input_tokens: 100, output_tokens: 10, ...given };
  const parts = [
    ...text === undefined ? [] : [{ block: { type: "text", text: "" }, delta: { type: "text_delta", text } }],
    ...tools.map(({ name, input }) => ({
      block: { type: "tool_use", id: newId("toolu"), name, input: {} },
      delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
    })),
  ];
  const message = { id: newId("msg"), type: "message", role: "assistant", model, content: [] };
  const events = [
    {
      type: "message_start",
      message: { ...message, stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...parts.flatMap(({ block, delta }, index) => [
      { type: "content_block_start", index, content_block: block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: tools.length > 0 ? "tool_use" : "end_turn" },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: "message_stop" },
  ];
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(stream, { headers: { "content-type": "text/event-stream" } });
}

function newId(prefix: string): string {
  return `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
}
