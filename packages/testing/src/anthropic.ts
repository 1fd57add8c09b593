import { createHash } from "node:crypto";
import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { serveOnLoopback } from "./loopback.js";

export interface AnthropicReply {
  /** Calls `run_lua`, under whatever name the request offers it. */
  lua?: string;
  /** Calls any tool, offered or not. */
  tool?: { name: string; input: object };
  /** The model's words, or with `status` the error's message. */
  text?: string;
  thinking?: string;
  status?: number;
  hang?: boolean;
  /** Default: 100 in and 20 out. `input` leaves out the cache's tokens, as Anthropic's does. */
  usage?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
}

type Block = {
  type: string;
  signature?: string;
  text?: string;
  id?: string;
  tool_use_id?: string;
  content?: Content;
};
type Content = string | Block[];

interface Body {
  model: string;
  max_tokens?: number;
  stream?: boolean;
  system?: Content;
  tools?: { name: string }[];
  messages: { role: string; content: Content }[];
}

export interface AnthropicRequest {
  /** Counts from 0. */
  index: number;
  system: string;
  /** The names of the tools on offer. */
  tools: string[];
  lastToolResult: string | undefined;
  apiKey: string | undefined;
  body: Body;
}

/** A list's last reply repeats. */
export type AnthropicScript =
  | readonly AnthropicReply[]
  | ((request: AnthropicRequest) => AnthropicReply | Promise<AnthropicReply>);

export interface FakeAnthropic {
  /** Without `/v1`. */
  url: string;
  requests: AnthropicRequest[];
  close(): Promise<void>;
}

const MAX_CACHE_MARKS = 4;

/** The Messages API on loopback, plain or streamed. It refuses what the real one refuses. */
export async function startFakeAnthropic(script: AnthropicScript): Promise<FakeAnthropic> {
  const requests: AnthropicRequest[] = [];

  const server = await serveOnLoopback(async (incoming, response) => {
    const body = (await json(incoming).catch(() => undefined)) as Body | undefined;

    if (!body || incoming.url?.replace(/\?.*/, "") !== "/v1/messages") {
      response.writeHead(404).end();
      return;
    }

    const request: AnthropicRequest = {
      index: requests.length,
      system: textOf(body.system),
      tools: body.tools?.map((tool) => tool.name) ?? [],
      lastToolResult: blocksOf(body, "tool_result")
        .map((block) => textOf(block.content))
        .at(-1),
      apiKey: incoming.headers["x-api-key"] as string | undefined,
      body,
    };

    requests.push(request);

    const fault = faultOf(body);
    const reply = fault ? { status: 400, text: fault } : await replyTo(request, script);

    if (!reply.hang) {
      send(reply, request, response);
    }
  });

  return { url: server.url, requests, close: server.close };
}

function textOf(content: Content = ""): string {
  return typeof content === "string" ? content : content.map((block) => block.text).join("\n");
}

function blocksOf({ messages }: Body, type: string): Block[] {
  return messages
    .flatMap(({ content }) => (typeof content === "string" ? [] : content))
    .filter((block) => block.type === type);
}

/** Thinking is bound to the system prompt under which it was written. */
function signatureOf({ system }: Body): string {
  return createHash("sha256").update(textOf(system)).digest("hex");
}

function faultOf(body: Body): string | undefined {
  const ids = blocksOf(body, "tool_use").map((block) => block.id ?? "");
  const answered = blocksOf(body, "tool_result").map((block) => block.tool_use_id);

  const faults = {
    "max_tokens is required": !body.max_tokens,
    "text blocks must not be empty": blocksOf(body, "text").some((block) => !block.text?.trim()),
    "tool_use ids must be unique": new Set(ids).size < ids.length,
    "a tool_use id has a wrong character": ids.some((id) => !/^[\w-]+$/.test(id)),
    "a tool_use has no tool_result": ids.some((id) => !answered.includes(id)),
    "Invalid `signature` in `thinking` block. The block is bound to a different conversation":
      blocksOf(body, "thinking").some((block) => block.signature !== signatureOf(body)),
    "too many cache_control blocks":
      JSON.stringify(body).split('"cache_control":').length - 1 > MAX_CACHE_MARKS,
  };

  return Object.entries(faults).find(([, applies]) => applies)?.[0];
}

async function replyTo(
  request: AnthropicRequest,
  script: AnthropicScript,
): Promise<AnthropicReply> {
  if (typeof script === "function") {
    return script(request);
  }

  return script[Math.min(request.index, script.length - 1)] ?? {};
}

function send(reply: AnthropicReply, request: AnthropicRequest, response: ServerResponse): void {
  if (reply.status) {
    const error = { type: "api_error", message: reply.text ?? `Refused with ${reply.status}` };

    response.writeHead(reply.status, { "content-type": "application/json" });
    response.end(JSON.stringify({ type: "error", error }));
  } else if (request.body.stream) {
    const events = eventsOf(messageOf(reply, request));

    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((e) => `event: ${e.type}\ndata: ${JSON.stringify(e)}\n\n`).join(""));
  } else {
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify(messageOf(reply, request)));
  }
}

type AnswerBlock =
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: object };

function messageOf(reply: AnthropicReply, { index, tools, body }: AnthropicRequest) {
  const { lua, text, thinking, usage = { input: 100, output: 20 } } = reply;
  const luaName = tools.find((name) => name.endsWith("run_lua")) ?? "run_lua";
  const tool = lua === undefined ? reply.tool : { name: luaName, input: { code: lua } };

  const content: AnswerBlock[] = [
    ...(thinking ? [{ type: "thinking" as const, thinking, signature: signatureOf(body) }] : []),
    ...(text ? [{ type: "text" as const, text }] : []),
    ...(tool ? [{ type: "tool_use" as const, id: `toolu_${index}`, ...tool }] : []),
  ];

  return {
    id: `msg_${index}`,
    type: "message",
    role: "assistant",
    model: body.model,
    content,
    stop_reason: tool ? "tool_use" : "end_turn",
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cacheRead ?? 0,
      cache_creation_input_tokens: usage.cacheWrite ?? 0,
    },
  };
}

function eventsOf(
  message: ReturnType<typeof messageOf>,
): { type: string; [key: string]: unknown }[] {
  const { content, stop_reason, usage } = message;

  const blocks = content.flatMap((block, index) => {
    const [content_block, ...deltas] = piecesOf(block);

    return [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });

  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...blocks,
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}

/** The block while it is still empty, then the deltas that fill it. */
function piecesOf(block: AnswerBlock): object[] {
  switch (block.type) {
    case "thinking":
      return [
        { ...block, thinking: "", signature: "" },
        { type: "thinking_delta", thinking: block.thinking },
        { type: "signature_delta", signature: block.signature },
      ];
    case "text":
      return [
        { ...block, text: "" },
        { type: "text_delta", text: block.text },
      ];
    case "tool_use":
      return [
        { ...block, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
      ];
  }
}
