import { findAgent } from "../../project/find-agent.js";
import type { ProjectContext } from "../../project/follow-project.js";

const AD_HOC_AGENTS = ["ask", "lua"];

/** The name becomes part of a path, so it must be one of the project's own. */
export function memoryOwner(context: ProjectContext, name: string): string {
  return AD_HOC_AGENTS.includes(name) ? name : findAgent(context.project(), name).name;
}
