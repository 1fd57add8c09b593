import { z } from "zod";
import type { Assignment } from "../engine.js";
import { oneLine, shorten, toText } from "../text.js";
import { MCP_PREFIX, READ_ONLY_TOOLS } from "./command-line.js";

const MAX_ARGUMENT_CHARS = 200;
const MAX_RESULT_CHARS = 300;

const toolUse = z.object({
  type: z.literal("tool_use"),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});

const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_use_id: z.string(),
  is_error: z.boolean().catch(false),
  content: z.string().catch(""),
});

const block = z.discriminatedUnion("type", [toolUse, toolResult]);
const line = z.object({ message: z.object({ content: z.array(z.unknown()) }) });

/** Claude's own tools run where we cannot see, so their calls are read from what it prints. */
export class BuiltInCalls {
  readonly #started = new Map<string, { use: z.infer<typeof toolUse>; at: number }>();

  constructor(private readonly assignment: Pick<Assignment, "claude" | "mask">) {}

  read(json: unknown): void {
    for (const item of line.safeParse(json).data?.message.content ?? []) {
      const { data } = block.safeParse(item);

      if (data?.type === "tool_result") {
        this.#finish(data);
      } else if (data && !data.name.startsWith(MCP_PREFIX)) {
        this.#started.set(data.id, { use: data, at: performance.now() });
      }
    }
  }

  #finish({ tool_use_id: id, is_error: hasFailed, content }: z.infer<typeof toolResult>): void {
    const { claude, mask } = this.assignment;
    const started = this.#started.get(id);

    if (!started) {
      return;
    }

    const { name, input } = started.use;

    const pairs = Object.entries(input).map(
      ([key, value]) => `${key}=${shorten(oneLine(mask.apply(toText(value))), MAX_ARGUMENT_CHARS)}`,
    );

    this.#started.delete(id);

    claude.onCall?.({
      name,
      args: mask.apply(pairs.join(" ")),
      ok: !hasFailed,
      result: shorten(mask.apply(content), MAX_RESULT_CHARS),
      durationMs: Math.round(performance.now() - started.at),
      hasLooked: !hasFailed && (READ_ONLY_TOOLS.has(name) || name === "Bash"),
    });
  }
}
