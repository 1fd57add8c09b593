import type { Capability } from "../capability.js";
import type { Surroundings } from "../options.js";
import { createPullRequestCapabilities } from "./github/pull-requests.js";
import { createIntrospect } from "./introspect/introspect.js";
import { createFetch } from "./web/fetch.js";
import { createHttpCheck } from "./web/http-check.js";

export function createOutsideCapabilities(surroundings: Surroundings): Capability[] {
  const { readRoot } = surroundings;

  return [
    ...(readRoot ? createIntrospect({ ...surroundings, readRoot }) : []),
    createFetch(surroundings),
    createHttpCheck(surroundings),
    ...createPullRequestCapabilities(surroundings),
  ];
}
