import { type Place, shared } from "../state/shelf.js";

// A condition's name is its kind, a colon and its subject. The names are part of the stored format.

export const AGENT_KINDS = ["blind", "model_blind", "stopped", "held", "unmet", "memory"] as const;

export function agentCondition(kind: (typeof AGENT_KINDS)[number], { host, name }: Place): Place {
  return { host, name: `${kind}:${name}` };
}

export function outageCondition(provider: string): Place {
  return shared(`outage:${provider}`);
}

/** Without a goal: the whole day's budget. */
export function budgetCondition(goal = ""): Place {
  return shared(`budget:${goal}`);
}

export function fileCondition(host: string, file: string): Place {
  return { host, name: `file:${file}` };
}

export function listeningCondition(channel: string): Place {
  return shared(`listening:${channel}`);
}

export function parseCondition({ name }: Place): { kind: string; subject: string } {
  const colon = name.indexOf(":");

  return { kind: name.slice(0, colon), subject: name.slice(colon + 1) };
}
