import type { z } from "zod";

/** `read` looks, `note` writes to the agent's own records, `act` changes the outside world. */
export type Effect = "read" | "note" | "act";

/** One attempt to read a source that exists or is configured. */
export interface Look {
  /** The same source has the same name in every call: a path, a URL, `git`, `sql:shop`. */
  source: string;
  /** Why it could not be read. Absent when it was read. */
  failure?: string;
}

export interface CallContext {
  signal: AbortSignal;
  /** Told of every source read or failed. A wrong guess or a guard's refusal is not a look. */
  onLook(look: Look): void;
}

/** What a person reads before approving a call. */
export interface Preview {
  format: "command" | "diff" | "json";
  /** Everything that the call will do, uncut. */
  text: string;
  /** Changes whenever the call's target does, so that a stale approval can be refused. */
  fingerprint?: string;
}

/** Validation, the script binding, the prompt and the reference page all derive from this. */
export interface Capability<Args extends z.ZodObject = z.ZodObject> {
  /** Dots make nested tables: `mcp.github.search`. */
  name: string;
  /** One terse line for the model: what it does and what it returns. */
  description: string;
  /** The order of the keys is the order of positional arguments. */
  args: Args;
  effect: Effect;
  /** Returns plain, masked data, or throws a `CapabilityError`. */
  handler(args: z.output<Args>, context: CallContext): unknown;
  /** For `act`: applies the handler's guards and describes the call, changing nothing. */
  preview?(args: z.output<Args>, context: CallContext): Promise<Preview>;
}

/** Infers the handler's argument types from the schema. */
export function defineCapability<Args extends z.ZodObject>(
  capability: Capability<Args>,
): Capability<Args> {
  return capability;
}
