import type { allocate } from "@watch/allocator";
import type { MessageContext } from "../messages/context.js";

/** What it takes to decide who gets money, and to announce a refusal. */
export interface BudgetContext extends MessageContext {
  allocate: typeof allocate;
}
