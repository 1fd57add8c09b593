import { z } from "zod";
import type { Capability } from "./capability.js";
import { CapabilityError } from "./capability-error.js";

const NUMERAL = /^\d+(\.\d+)?$/;

function isOptional(schema: z.ZodType): boolean {
  return schema.safeParse(undefined).success;
}

/** How a script calls the capability: `read_file(path, offset?, limit?)`. */
export function signatureOf({ name, args }: Capability): string {
  const parameters = Object.entries<z.ZodType>(args.shape).map(([key, schema]) =>
    isOptional(schema) ? `${key}?` : key,
  );

  return `${name}(${parameters.join(", ")})`;
}

/** Lua has one kind of table, so an empty one may arrive as a list. */
function isKeyedTable(value: unknown): value is object {
  return Array.isArray(value) ? value.length === 0 : typeof value === "object";
}

/** Whether the value is of the right kind, whatever may be wrong inside it. */
function fitsInKind(schema: z.ZodType, value: unknown): boolean {
  const issues = schema.safeParse(value).error?.issues ?? [];

  return issues.every(({ path, code }) => path.length > 0 || code === "unrecognized_keys");
}

/** As Lua's own functions do, reads "5" and 5.5 as 5, and 5 as "5". An empty table is of both kinds. */
function otherReadingsOf(value: unknown): unknown[] {
  if (typeof value === "number" || (typeof value === "string" && NUMERAL.test(value))) {
    return [Number(value), Math.trunc(Number(value)), String(value)];
  }

  return Array.isArray(value) && value.length === 0 ? [{}] : [];
}

function convertToFit(schema: z.ZodType | undefined, value: unknown): unknown {
  const others = otherReadingsOf(value);
  const fits = (reading: unknown): boolean => schema?.safeParse(reading).success ?? false;

  return others.length === 0 || fits(value) ? value : (others.find(fits) ?? value);
}

/**
 * A table stands for named arguments where the parameter in its place takes no table, so
 * `f(a, b)`, `f{a=…, b=…}` and `f(a, {b=…})` all mean the same.
 */
function nameArguments(capability: Capability, values: readonly unknown[]): unknown {
  const parameters = Object.entries<z.ZodType>(capability.args.shape);
  const named: [string, unknown][] = [];

  for (const [position, value] of values.entries()) {
    const [key, schema] = parameters[position] ?? [];

    if (value === undefined || value === null) {
      continue;
    }

    if (isKeyedTable(value) && !(schema && fitsInKind(schema, convertToFit(schema, value)))) {
      named.push(...Object.entries(value));
    } else if (key) {
      named.push([key, value]);
    } else {
      throw new CapabilityError("bad_argument", `too many arguments: ${signatureOf(capability)}`);
    }
  }

  const schemas = new Map(parameters);

  return Object.fromEntries(
    named.map(([key, value]) => [key, convertToFit(schemas.get(key), value)]),
  );
}

/** A schema is compiled at its first use, so each is made once. */
const strictSchemas = new WeakMap<Capability["args"], Capability["args"]>();

function strictOf(args: Capability["args"]): Capability["args"] {
  const schema = strictSchemas.get(args) ?? (args.def.catchall ? args : args.strict());

  strictSchemas.set(args, schema);

  return schema;
}

/** Turns a script's arguments into the handler's, or says what is wrong and how to call. */
export function parseArguments(
  capability: Capability,
  values: readonly unknown[],
): Record<string, unknown> {
  const parsed = strictOf(capability.args).safeParse(nameArguments(capability, values), {
    error: ({ input }) => (input === undefined ? "is missing or nil" : undefined),
  });

  if (parsed.success) {
    return parsed.data;
  }

  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );

  throw new CapabilityError(
    "bad_argument",
    `${problems.join("; ")}. Call it as ${signatureOf(capability)}`,
  );
}
