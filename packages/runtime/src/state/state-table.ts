import { StoreError, type Tables } from "@watch/store";
import type { z } from "zod";

/** The host of a value that all hosts share. */
export const SHARED = "";

export interface StateKey {
  host: string;
  name: string;
}

/** A typed view of one kind of value in the store's state table. */
export interface StateTable<Value> {
  get(tables: Tables, stateKey: StateKey): Promise<Value | undefined>;
  put(tables: Tables, stateKey: StateKey, value: Value): Promise<void>;
  delete(tables: Tables, stateKey: StateKey): Promise<void>;
  list(tables: Tables, host?: string): Promise<(StateKey & { value: Value })[]>;
}

/** Parses JSON from the store. `what` names the record, should it not have its shape. */
export function parseStored<Value>(schema: z.ZodType<Value>, stored: unknown, what: string): Value {
  const { data, error } = schema.safeParse(stored);

  if (error) {
    const [{ path = [], message = "" } = {}] = error.issues;

    throw new StoreError(
      "unusable",
      `The store holds a damaged ${what} (${[...path, message].join(": ")}). Restore it from a back-up.`,
    );
  }

  return data;
}

/** `kind` and `schema` are part of the stored format: a new field needs a default. */
export function defineState<Value>(kind: string, schema: z.ZodType<Value>): StateTable<Value> {
  const parse = (name: string, stored: unknown): Value =>
    parseStored(schema, stored, `${kind} record for ${name}`);

  return {
    async get({ state }, { host, name }) {
      const stored = await state.get({ kind, host, name });

      return stored === undefined ? undefined : parse(name, stored);
    },

    put: ({ state }, { host, name }, value) => state.put({ kind, host, name }, value),
    delete: ({ state }, { host, name }) => state.delete({ kind, host, name }),

    list: async ({ state }, host) =>
      (await state.list(kind, host)).map((entry) => ({
        ...entry,
        value: parse(entry.name, entry.value),
      })),
  };
}

export function sharedKey(name: string): StateKey {
  return { host: SHARED, name };
}

/** Where an agent's lock, cursors and findings are kept. One that roams takes them along. */
export function agentKeyOf(agent: { name: string; host?: string }, thisHost: string): StateKey {
  return { host: agent.host === "any" ? "any" : thisHost, name: agent.name };
}
