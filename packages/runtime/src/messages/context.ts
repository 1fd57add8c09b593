import type { Reporter } from "@watch/reporters";
import type { EventBody, WatchEvent } from "../contracts/events.js";
import type { StoreContext } from "../state/context.js";

/** What it takes to tell the owner something, on a channel or as an event. */
export interface MessageContext extends StoreContext {
  reporters(): readonly Reporter[];
  /** Masks the event, tells every listener, and gives it back as they saw it. */
  emit(body: EventBody, about?: { id: string | null; agent: string | null }): WatchEvent;
}
