import type { Capability } from "@watch/capabilities";
import type { Sandbox } from "@watch/sandbox";
import type { MessageContext } from "../../messages/context.js";
/** What it takes to run scripts. */
export interface ToolContext extends MessageContext {
  /** An embedder's own. */
  capabilities: readonly Capability[];
  sandbox(): Promise<Sandbox>;
}
