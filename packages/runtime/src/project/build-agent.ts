import { digestOf } from "../util/text.js";
import type { Agent } from "./agent.js";
import type { AgentValues } from "./declarations/agent-keys.js";
import { isClaudeTool, withDots } from "./function-names.js";
import { wordingOf } from "./input/owner-text.js";
import type { Settings } from "./settings.js";

/** What an agent's frontmatter points to, once it has been found and read. */
export interface AgentParts
  extends Pick<
    Agent,
    "name" | "path" | "prompt" | "goal" | "schedule" | "probe" | "resolveAfterMs"
  > {
  /** `text` is the file before its variables are filled in, so a new token is not a new agent. */
  mcp?: { text: string; servers: Agent["mcpServers"] };
}

export function buildAgent(
  values: AgentValues,
  { mcp, ...parts }: AgentParts,
  settings: Settings,
): Agent {
  const { name, prompt, goal, probe } = parts;
  const ceilings = [goal?.authority, values.authority, values.gate && "propose"];

  return {
    ...parts,
    // Waiting plans hold this. A change to a key's default, or to their order, would void them all.
    hash: digestOf([
      name,
      { ...values, name: undefined },
      wordingOf(prompt),
      probe && "code" in probe && !probe.isBundled ? probe.code : undefined,
      mcp?.text,
    ]),
    authority: (["observe", "propose"] as const).find((one) => ceilings.includes(one)) ?? "act",
    provider: values.provider,
    model: values.model,
    budgetUsd: values.budget,
    critical: values.critical,
    memory: values.memory,
    notify: values.notify,
    verify: values.verify
      ? { command: values.verify, timeoutMs: values.verify_timeout }
      : undefined,
    maxTurns: values.max_turns ?? settings.maxTurns,
    timeoutMs: values.timeout ?? settings.runTimeoutMs,
    maxQuietMs: values.max_quiet,
    remindMs: values.remind,
    report: values.report ?? settings.reporting.report,
    tools: values.tools.filter((tool) => !isClaudeTool(tool)).map(withDots),
    claudeTools: values.tools.filter(isClaudeTool),
    onlyHosts: values.only_hosts,
    permissionMode: values.permission_mode,
    mcpServers: mcp?.servers ?? {},
    env: values.env,
    host: values.host,
  };
}
