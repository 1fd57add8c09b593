import type { Surroundings } from "./options.js";
import type { ReadScope } from "./read-scope.js";

/** The surroundings of a capability that works on the application's folder. */
export interface Workspace extends Surroundings {
  scope: ReadScope;
}
