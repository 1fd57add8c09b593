import type { Capability } from "../capability.js";
import type { Surroundings } from "../options.js";
import { createPullRequestCapabilities } from "./github/pull-requests.js";
import { createIntrospect } from "./introspect/introspect.js";
import { createSql } from "./sql/sql.js";
import { createFetch } from "./web/fetch.js";
import { createHttpCheck } from "./web/http-check.js";

export function createOutsideCapabilities(surroundings: Surroundings): Capability[] {
  const { readRoot } = surroundings;

  return [
    ...(readRoot ? createIntrospect({ ...surroundings, readRoot }) : []),
    ...createSql(surroundings),
    createFetch(surroundings),
    createHttpCheck(surroundings),
    ...createPullRequestCapabilities(surroundings),
  ];
}
