import type { allocate } from "@watch/allocator";
import type { Capability } from "@watch/capabilities";
import type { InjectedModel } from "@watch/engine";
import type { Reporter } from "@watch/reporters";
import type { Sandbox } from "@watch/sandbox";
import type { Store } from "@watch/store";
import type { Clock } from "./clock.js";
import type { EventBody, WatchEvent } from "./events.js";
import type { Project } from "./project/project.js";

/** What every part of the runtime works with. It holds no state of any one run. */
export interface Runtime {
  /** The owner's files as last read. */
  project(): Project;
  /** Reads again whatever the owner has changed. Throws if the settings do not load. */
  reload(): Project;
  /** The same for work that must go on: settings that do not load become one of the problems. */
  refresh(): void;
  store: Store;
  clock: Required<Clock>;
  /** This machine's name in the store. */
  host: string;
  model: InjectedModel | undefined;
  capabilities: readonly Capability[];
  allocate: typeof allocate;
  reporters(): readonly Reporter[];
  sandbox(): Promise<Sandbox>;
  /** Masks the event, tells every listener, and gives it back as they saw it. */
  emit(body: EventBody, about?: { id: string | null; agent: string | null }): WatchEvent;
  /** Aborts when closing has waited long enough. */
  closed: AbortSignal;
}
