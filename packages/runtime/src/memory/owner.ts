import { findAgent } from "../project/find-agent.js";
import type { Runtime } from "../runtime.js";

const AD_HOC_AGENTS = ["ask", "lua"];

/** The name becomes part of a path, so it must be one of the project's own. */
export function memoryOwner(runtime: Runtime, name: string): string {
  return AD_HOC_AGENTS.includes(name) ? name : findAgent(runtime.project(), name).name;
}
