import { type StateKey, sharedKey } from "../../state/state-table.js";

// A condition's name is its kind, a colon and its subject. The names are part of the stored format.

export const AGENT_KINDS = ["blind", "model_blind", "stopped", "held", "unmet", "memory"] as const;

export function agentCondition(
  kind: (typeof AGENT_KINDS)[number],
  { host, name }: StateKey,
): StateKey {
  return { host, name: `${kind}:${name}` };
}

export function outageCondition(provider: string): StateKey {
  return sharedKey(`outage:${provider}`);
}

/** Without a goal: the whole day's budget. */
export function budgetCondition(goal = ""): StateKey {
  return sharedKey(`budget:${goal}`);
}

export function fileCondition(host: string, file: string): StateKey {
  return { host, name: `file:${file}` };
}

export function listeningCondition(channel: string): StateKey {
  return sharedKey(`listening:${channel}`);
}

export function parseCondition({ name }: StateKey): { kind: string; subject: string } {
  const colon = name.indexOf(":");

  return { kind: name.slice(0, colon), subject: name.slice(colon + 1) };
}
