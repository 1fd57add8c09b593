import type { Agent } from "./agent.js";
import type { Project } from "./project.js";

/** What any program needs in order to start. None of it is secret. */
const BASIC_NAME =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+|NODE_EXTRA_CA_CERTS)$/;

/** The whole environment of an agent's child processes. */
export function childEnv({ variables }: Project, agent: Agent): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter(([name]) => BASIC_NAME.test(name) || agent.env.includes(name)),
  );
}
