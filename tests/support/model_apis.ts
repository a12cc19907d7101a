// The wire formats of OpenAI's Responses and Chat Completions APIs and of Gemini's, for the scripted model.
import type { ModelAnswer, ModelError, ModelRequest, ModelUsage } from "./model_server.ts";

export interface ModelApi {
  path: RegExp;
  describe(body, http: Request): ModelRequest;
  answer(reply: ModelAnswer, request: ModelRequest): Response;
  refuse(reply: ModelError): Response;
}

/** Codex. A free-form tool such as `apply_patch` is called with `{ text }`, one of an MCP server as `namespace.name`. */
export const responsesApi: ModelApi = {
  path: /^\/v1\/responses$/,
  describe(body) {
    const isAnswer = (item) => item?.role === "assistant" || /_call$/.test(item?.type ?? "");
    const firstAnswer = body.input.findIndex(isAnswer);
    const opening = firstAnswer < 0 ? body.input : body.input.slice(0, firstAnswer);
    const said = (role) => opening.filter((item) => item.role === role).map(({ content }) => textOf(content));
    return {
      model: body.model,
      system: [body.instructions, ...said("developer")].join("\n"),
      prompt: said("user").join("\n"),
      turn: body.input.filter((item, index) => isAnswer(item) && !isAnswer(body.input[index - 1])).length,
      lastToolResults: body.input.slice(body.input.findLastIndex(isAnswer) + 1)
        .filter(({ type }) => /_call_output$/.test(type))
        .map(({ output }) => ({ text: textOf(output), isError: false })),
      tools: (body.tools ?? []).flatMap(({ name, type, tools }) =>
        tools?.map((tool) => `${name}.${tool.name}`) ?? name ?? type
      ),
      agentId: undefined,
      body,
    };
  },
  answer({ text, tools = [], usage }, { body }) {
    const { prompt, cached, output } = totals(usage);
    const items = [
      ...text === undefined
        ? []
        : [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }],
      ...tools.map(({ name, input }) => {
        const call = { call_id: newId(), name: name.split(".").at(-1), namespace: name.split(".").at(-2) };
        return body.tools?.some((tool) => tool.name === name && tool.type === "custom")
          ? { type: "custom_tool_call", ...call, input: input.text }
          : { type: "function_call", ...call, arguments: JSON.stringify(input) };
      }),
    ];
    const response = {
      id: newId(),
      usage: {
        input_tokens: prompt,
        input_tokens_details: { cached_tokens: cached },
        output_tokens: output,
        total_tokens: prompt + output,
      },
    };
    return eventStream([
      { type: "response.created", response: { id: response.id } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response },
    ]);
  },
  refuse: refuseAsOpenAi,
};

/** Pi and OpenCode. */
export const chatApi: ModelApi = {
  path: /^\/v1\/chat\/completions$/,
  describe(body) {
    const from = (...roles) => body.messages.filter(({ role }) => roles.includes(role));
    return {
      model: body.model,
      system: from("system", "developer").map(({ content }) => textOf(content)).join("\n"),
      prompt: textOf(from("user")[0]?.content),
      turn: from("assistant").length,
      lastToolResults: (from("assistant").at(-1)?.tool_calls ?? [])
        .flatMap(({ id }) => from("tool").filter(({ tool_call_id }) => tool_call_id === id))
        .map(({ content }) => ({ text: textOf(content), isError: false })),
      tools: body.tools?.map((tool) => tool.function.name) ?? [],
      agentId: undefined,
      body,
    };
  },
  answer({ text, tools = [], usage }, { model }) {
    const { prompt, cached, output } = totals(usage);
    const chunk = { id: newId(), object: "chat.completion.chunk", model };
    const tool_calls = tools.map(({ name, input }, index) => ({
      index,
      id: newId(),
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    return eventStream([
      { ...chunk, choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls } }] },
      {
        ...chunk,
        choices: [{ index: 0, delta: {}, finish_reason: tools.length > 0 ? "tool_calls" : "stop" }],
        usage: {
          prompt_tokens: prompt,
          prompt_tokens_details: { cached_tokens: cached },
          completion_tokens: output,
          total_tokens: prompt + output,
        },
      },
    ], "data: [DONE]\n\n");
  },
  refuse: refuseAsOpenAi,
};

const GOOGLE_STATUSES = { 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED" };

export const geminiApi: ModelApi = {
  path: /^\/v1beta\/models\/.+:streamGenerateContent$/,
  describe(body, http) {
    const firstAnswer = body.contents.findIndex(({ role }) => role === "model");
    const opening = firstAnswer < 0 ? body.contents : body.contents.slice(0, firstAnswer);
    return {
      model: /models\/(.+):/.exec(http.url)[1],
      system: textOf(body.systemInstruction?.parts),
      prompt: opening.map(({ parts }) => textOf(parts)).join("\n"),
      turn: body.contents.filter(({ role }) => role === "model").length,
      lastToolResults: body.contents.at(-1).parts.flatMap((part) => part.functionResponse?.response ?? [])
        .map(({ output, error }) => ({ text: error ?? output, isError: error !== undefined })),
      tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
      agentId: undefined,
      body,
    };
  },
  answer({ text, tools = [], usage }) {
    const { prompt, cached, output } = totals(usage);
    const parts = [
      ...text === undefined ? [] : [{ text }],
      ...tools.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    return eventStream([{
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: prompt,
        cachedContentTokenCount: cached,
        candidatesTokenCount: output,
        totalTokenCount: prompt + output,
      },
    }]);
  },
  refuse({ status, headers, error }) {
    const detail = { code: status, message: error.message ?? error, status: GOOGLE_STATUSES[status] };
    return Response.json({ error: detail }, { status, headers });
  },
};

function refuseAsOpenAi({ status, headers, error }: ModelError): Response {
  const detail = typeof error === "string" ? { message: error } : { ...error, code: error.type };
  return Response.json({ error: detail }, { status, headers });
}

/** A script gives cached tokens apart, and these APIs count them as part of the prompt. */
function totals({ input_tokens = 100, output_tokens = 10, cache_read_input_tokens = 0 }: ModelUsage = {}) {
  return {
    prompt: input_tokens + cache_read_input_tokens,
    cached: cache_read_input_tokens,
    output: output_tokens,
  };
}

function textOf(content: string | { text?: string }[] | undefined): string {
  return typeof content === "string" ? content : (content ?? []).flatMap(({ text }) => text ?? []).join("\n");
}

function eventStream(events: object[], ending = ""): Response {
  const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("") + ending;
  return new Response(stream, { headers: { "content-type": "text/event-stream" } });
}

function newId(): string {
  return `id_${crypto.randomUUID().replaceAll("-", "")}`;
}
