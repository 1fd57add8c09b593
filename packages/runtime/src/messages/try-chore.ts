import { messageOf } from "../contracts/watch-error.js";
import { isStoreOutage } from "../state/persist.js";
import type { MessageContext } from "./context.js";

/** Work in the background has nobody to throw to. A store outage is the next tick's to report. */
export async function tryChore<Context extends MessageContext>(
  context: Context,
  chore: (context: Context) => Promise<unknown>,
): Promise<void> {
  try {
    await chore(context);
  } catch (error) {
    if (!isStoreOutage(error)) {
      context.emit({ type: "notice", text: messageOf(error) });
    }
  }
}
