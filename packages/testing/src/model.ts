import { json } from "node:stream/consumers";
import { serveOnLoopback } from "./loopback.js";

export interface ModelReply {
  /** Calls `run_lua` with this script. */
  lua?: string;
  /** The model's words, or with `status` the error's message. */
  text?: string;
  /** Tool calls as they go on the wire, well formed or not. */
  calls?: { name: string; arguments: string }[];
  /** Says that the output limit cut the answer short. */
  cut?: boolean;
  /** Refuses with this HTTP status. */
  status?: number;
  headers?: Record<string, string>;
  /** Never answers. */
  hang?: boolean;
  /** Closes the connection without an answer. */
  drop?: boolean;
  /** Default: 100 in and 20 out. With null, the answer reports no usage. */
  usage?: { input: number; output: number } | null;
}

export interface ModelMessage {
  role: string;
  /** Its text; empty if it only calls a tool. */
  content: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ModelRequest {
  /** Counts from 0. */
  index: number;
  model: string;
  system: string;
  /** All but the system message. */
  messages: ModelMessage[];
  /** The first user message. */
  prompt: string;
  lastToolResult: string | undefined;
  maxOutputTokens: number | undefined;
  authorization: string | undefined;
  /** The request as it was sent. */
  body: Record<string, unknown>;
}

/** A list's last reply repeats. */
export type ModelScript =
  readonly ModelReply[] | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

export interface FakeModel {
  /** For `base_url`. */
  url: string;
  requests: ModelRequest[];
  close(): Promise<void>;
}

const DEFAULT_USAGE = { input: 100, output: 20 };

/** An OpenAI-compatible server on loopback. Like the real ones, it refuses unanswered tool calls. */
export async function startFakeModel(script: ModelScript): Promise<FakeModel> {
  const requests: ModelRequest[] = [];

  const server = await serveOnLoopback(async (incoming, response) => {
    const body = await json(incoming).catch(() => undefined);

    if (incoming.url !== "/v1/chat/completions" || body === undefined) {
      response.writeHead(404).end();
      return;
    }

    const request = readRequest(body as Body, requests.length, incoming.headers.authorization);
    requests.push(request);

    const reply = refusalOf(request) ?? (await replyTo(request, script));

    if (reply.drop) {
      response.destroy();
    } else if (!reply.hang) {
      const answer = reply.status
        ? { error: { message: reply.text ?? `Refused with ${reply.status}` } }
        : completionOf(reply, request);

      response.writeHead(reply.status ?? 200, {
        "content-type": "application/json",
        ...reply.headers,
      });
      response.end(JSON.stringify(answer));
    }
  });

  return { url: `${server.url}/v1`, requests, close: server.close };
}

type Body = {
  model: string;
  max_tokens?: number;
  messages: (Omit<ModelMessage, "content"> & { content: string | { text: string }[] | null })[];
};

function readRequest(body: Body, index: number, authorization?: string): ModelRequest {
  const messages = body.messages.map(({ content, ...message }) => ({
    ...message,
    content: Array.isArray(content) ? content.map((part) => part.text).join("") : (content ?? ""),
  }));

  const textsOf = (role: string) =>
    messages.filter((message) => message.role === role).map((message) => message.content);

  return {
    index,
    model: body.model,
    system: textsOf("system").join("\n"),
    messages: messages.filter((message) => message.role !== "system"),
    prompt: textsOf("user")[0] ?? "",
    lastToolResult: textsOf("tool").at(-1),
    maxOutputTokens: body.max_tokens,
    authorization,
    body,
  };
}

function refusalOf({ messages }: ModelRequest): ModelReply | undefined {
  const answered = new Set(messages.map((message) => message.tool_call_id));
  const calls = messages.flatMap((message) => message.tool_calls ?? []);
  const unanswered = calls.find((call) => !answered.has(call.id));

  return unanswered && { status: 400, text: `Tool call ${unanswered.id} has no result` };
}

async function replyTo(request: ModelRequest, script: ModelScript): Promise<ModelReply> {
  if (typeof script === "function") {
    return script(request);
  }

  return script[Math.min(request.index, script.length - 1)] ?? { text: "" };
}

function completionOf(reply: ModelReply, { index, model }: ModelRequest): object {
  const { lua, usage = DEFAULT_USAGE } = reply;
  const calls =
    lua === undefined
      ? reply.calls
      : [{ name: "run_lua", arguments: JSON.stringify({ code: lua }) }];

  const message = {
    role: "assistant",
    content: reply.text ?? null,
    tool_calls: calls?.map((call, position) => ({
      id: `call_${index}_${position}`,
      type: "function",
      function: call,
    })),
  };

  const wholeEnding = calls ? "tool_calls" : "stop";

  return {
    id: `completion_${index}`,
    object: "chat.completion",
    created: 0,
    model,
    choices: [{ index: 0, message, finish_reason: reply.cut ? "length" : wholeEnding }],
    ...(usage && {
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.output,
      },
    }),
  };
}
