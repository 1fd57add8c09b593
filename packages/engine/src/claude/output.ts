import { z } from "zod";
import type { EngineEvent } from "../engine.js";
import { parseJson } from "../text.js";
import type { BuiltInCalls } from "./built-in-calls.js";
import { MCP_SERVER } from "./command-line.js";

const amount = z.number().nonnegative().catch(0);

const usageByModel = z
  .record(
    z.string(),
    z.object({
      inputTokens: amount,
      outputTokens: amount,
      cacheReadInputTokens: amount,
      cacheCreationInputTokens: amount,
      thinkingTokens: amount,
    }),
  )
  .optional();

const result = z.object({
  type: z.literal("result"),
  subtype: z.string().default("success"),
  is_error: z.boolean().default(false),
  result: z.string().catch(""),
  errors: z.array(z.string()).catch([]),
  api_error_status: z.number().nullish(),
  session_id: z.string().optional(),
  total_cost_usd: amount,
  modelUsage: usageByModel,
  model_usage_since_last_result: usageByModel,
  usage: z
    .object({
      input_tokens: amount,
      output_tokens: amount,
      cache_read_input_tokens: amount,
      cache_creation_input_tokens: amount,
    })
    .optional(),
});

const assistant = z.object({
  type: z.literal("assistant"),
  parent_tool_use_id: z.string().nullish(),
  message: z.object({
    id: z.string(),
    model: z.string(),
    content: z.array(
      z.object({
        type: z.string(),
        text: z.string().optional(),
        thinking: z.string().optional(),
      }),
    ),
  }),
});

const system = z.object({
  type: z.literal("system"),
  subtype: z.string(),
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).optional(),
  error: z.string().catch("an error"),
});

const user = z.object({ type: z.literal("user") });

/** The parts of `--output-format stream-json` that matter here. Any other line is skipped. */
const message = z.discriminatedUnion("type", [result, assistant, system, user]);

export type ClaudeResult = z.infer<typeof result>;

/** The model of a message that the CLI made up to carry an error. */
const SYNTHETIC = "<synthetic>";

/** What is known of one run of `claude`, from the lines that it has printed so far. */
export class ClaudeOutput {
  result?: ClaudeResult;
  /** The model's last words. */
  text = "";
  /** The full name of the model that answered last. */
  model?: string;
  /** False until it has set itself up, which it does before any request. */
  hasStarted = false;
  /** Whether it waits for a model's answer, rather than a tool's. */
  awaitsModel = false;
  lacksTools = false;

  private readonly answerIds = new Set<string>();

  constructor(
    private readonly emit: (event: EngineEvent) => void,
    private readonly builtInCalls: BuiltInCalls,
  ) {}

  /** Its own `num_turns` also counts a turn that it refused to take. */
  get turns(): number {
    return this.answerIds.size;
  }

  /** Once it is interrupted, a tool's result is followed by no request. */
  read(line: string, isInterrupted: boolean): void {
    const json = parseJson(line);
    const { data } = message.safeParse(json);

    this.builtInCalls.read(json);

    if (data?.type === "result") {
      this.result = data;
    } else if (data?.type === "assistant") {
      this.readAnswer(data);
    } else if (data?.type === "system") {
      this.readStatus(data);
    } else if (data?.type === "user" && !isInterrupted) {
      this.awaitsModel = true;
    }
  }

  private readAnswer({ message, parent_tool_use_id }: z.infer<typeof assistant>): void {
    if (message.model === SYNTHETIC || parent_tool_use_id) {
      return;
    }

    this.answerIds.add(message.id);
    this.model = message.model;

    for (const { type, text, thinking } of message.content) {
      this.awaitsModel = type !== "tool_use";

      if (text) {
        this.text = text;
        this.emit({ type: "text", text });
      } else if (thinking) {
        this.emit({ type: "reasoning", text: thinking });
      }
    }
  }

  private readStatus({ subtype, mcp_servers, error }: z.infer<typeof system>): void {
    if (subtype === "init") {
      this.hasStarted = true;
      this.awaitsModel = true;
      this.lacksTools =
        mcp_servers?.some(({ name, status }) => name === MCP_SERVER && status === "failed") ??
        false;
    } else if (subtype === "api_retry") {
      this.emit({ type: "notice", text: `claude is retrying a request (${error}).` });
    }
  }
}
