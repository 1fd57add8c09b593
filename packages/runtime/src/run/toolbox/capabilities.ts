import { join } from "node:path";
import {
  type Capability,
  type CapabilityOptions,
  connectMcpServers,
  createCapabilities,
} from "@watch/capabilities";
import type { Agent } from "../../project/agent.js";
import { childEnv } from "../../project/child-env.js";
import { onlyHostsFor } from "../../project/named-hosts.js";
import type { Project } from "../../project/project.js";
import type { ToolContext } from "./context.js";
import { adopt } from "./embedded.js";
import { createCheckWriter } from "./propose-check.js";

/** The files that say what agents may do, and what they are told. */
const OWNERS_PATHS = ["watchd.yaml", "agents", "goals", "probes", "prompts", "memory"];

export interface OpenOptions extends Pick<CapabilityOptions, "logCursor"> {
  signal: AbortSignal;
  namedHosts?(): readonly string[] | undefined;
  onPullRequest?(pullRequest: { number: number; url: string }): void;
}

/** Everything that could reach outside for an agent, before its authority is applied. */
export interface OpenCapabilities {
  capabilities: Capability[];
  /** The MCP servers that did not start. */
  failures: { server: string; reason: string }[];
  close(): Promise<void>;
}

/** What the owner listed under `logs`, in the settings or in the agent's `probe_args`. */
function namedLogsOf({ settings }: Project, { probe }: Agent): string[] {
  const own = probe && ("args" in probe ? probe.args.logs : probe.settings?.logs);

  return [settings.logs, own ?? []].flat().map(String);
}

export function capabilityOptionsFor(project: Project, agent: Agent): CapabilityOptions {
  const { settings, dir, stateDir } = project;
  const probePaths = [agent, ...project.agents].flatMap(({ probe }) =>
    probe && "path" in probe ? probe.path : [],
  );

  const localFiles = {
    readRoot: settings.readRoot,
    extraRoots: settings.extraRoots,
    storageDir: settings.storageDir,
  };

  return {
    ...(agent.host === "any" ? {} : localFiles),
    hiddenPaths: [join(dir, "watchd.yaml"), stateDir],
    protectedPaths: [
      ...OWNERS_PATHS.map((path) => join(dir, path)),
      ...new Set(probePaths),
      ...(settings.promptPath ? [settings.promptPath] : []),
      stateDir,
    ],
    mask: project.mask,
    maskEmails: settings.maskEmails,
    logSources: namedLogsOf(project, agent),
    limits: settings.limits,
    env: childEnv(project, agent),
    appEnv: project.appVariables,
    fetch: { ...settings.fetch, onlyHosts: onlyHostsFor(settings, agent) },
    commands: settings.commands,
    introspectAllowlist: settings.introspectAllowlist,
    databases: settings.databases,
    redis: settings.redis,
    github: settings.github,
  };
}

export async function openCapabilities(
  context: ToolContext,
  project: Project,
  agent: Agent,
  { signal, logCursor, namedHosts, onPullRequest }: OpenOptions,
): Promise<OpenCapabilities> {
  const options = capabilityOptionsFor(project, agent);

  const builtIn = createCapabilities({
    ...options,
    logCursor,
    fetch: { ...options.fetch, namedHosts },
    github: options.github && { ...options.github, onOpened: onPullRequest },
    now: () => context.clock.now(),
  });

  const custom = context.capabilities.map((capability) => adopt(capability, project.mask));

  const mcp = await connectMcpServers({
    servers: agent.mcpServers,
    env: childEnv(project, agent),
    cwd: project.dir,
    mask: project.mask,
    signal,
  });

  const all = [...builtIn, createCheckWriter(project), ...mcp.capabilities, ...custom];
  const lastOfEachName = new Map(all.map((capability) => [capability.name, capability]));

  return { ...mcp, capabilities: [...lastOfEachName.values()] };
}
