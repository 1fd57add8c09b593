import type { Store } from "@watch/store";
import type { ProjectContext } from "../project/follow-project.js";
import type { Clock } from "../util/clock.js";

/** What it takes to read and write a project's stored state. */
export interface StoreContext extends ProjectContext {
  store: Store;
  clock: Required<Clock>;
  /** This machine's name in the store. */
  host: string;
  /** Aborts when closing has waited long enough. */
  closed: AbortSignal;
}
