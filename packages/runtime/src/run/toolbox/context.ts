import type { Capability } from "@watch/capabilities";
import type { Sandbox } from "@watch/sandbox";
import type { MessageContext } from "../../messages/context.js";
import type { Agent } from "../../project/agent.js";
import type { ActiveRun } from "../active-run.js";

/** What it takes to run scripts. */
export interface ToolContext extends MessageContext {
  /** An embedder's own. */
  capabilities: readonly Capability[];
  sandbox(): Promise<Sandbox>;
  /** Tries a probe that `author` proposes, and gives an account of it for the owner. */
  tryProbe(agent: Agent, author: ActiveRun): Promise<string>;
}
