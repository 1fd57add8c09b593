import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

interface Property {
  type?: unknown;
  anyOf?: Property[];
}

/** The one JSON type that a property takes besides null, if there is only one. */
function typeOf(property: Property): unknown {
  const choices = Array.isArray(property.anyOf) ? property.anyOf : [property];
  const types = choices.flatMap((choice) => choice?.type).filter((type) => type !== "null");

  return types.length === 1 ? types[0] : undefined;
}

function isEmptyTable(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

/** Only the kind is checked here, which positional calls depend on. The server checks the rest. */
function schemaOf(name: string, property: Property): z.ZodType {
  // In `f{filter={…}}` the outer table holds the named arguments; it is not the filter.
  const isNotNamedArguments = (value: unknown): boolean => !Object.hasOwn(Object(value), name);

  switch (typeOf(property)) {
    case "string":
      return z.string();
    case "number":
    case "integer":
      return z.number();
    case "boolean":
      return z.boolean();
    case "array":
      return z.preprocess((value) => (isEmptyTable(value) ? [] : value), z.array(z.unknown()));
    case "object":
      return z
        .preprocess(
          (value) => (isEmptyTable(value) ? {} : value),
          z.record(z.string(), z.unknown()),
        )
        .refine(isNotNamedArguments);
    default:
      return z.json().refine(isNotNamedArguments);
  }
}

/** Required parameters come first, as positional calls need. */
export function argumentsOf({ inputSchema }: Tool): z.ZodObject {
  const { properties = {}, required = [], additionalProperties } = inputSchema;

  const parameters = Object.entries(properties)
    .map(([name, property]) => ({ name, property, isRequired: required.includes(name) }))
    .sort((left, right) => Number(right.isRequired) - Number(left.isRequired));

  const shape = Object.fromEntries(
    parameters.map(({ name, property, isRequired }) => {
      const schema = schemaOf(name, property);

      return [name, isRequired ? schema : schema.optional()];
    }),
  );

  return additionalProperties || !inputSchema.properties ? z.looseObject(shape) : z.object(shape);
}
