import { isCutOff } from "../messages/channel-state.js";
import type { MessageContext } from "../messages/context.js";
import { SECOND_MS } from "../util/clock.js";

const TIMEOUT_MS = 10 * SECOND_MS;

/**
 * Vouches that Watch can be heard, so it stops while every channel fails.
 * The URL is a credential, so no message repeats it.
 */
export async function pingHeartbeat(context: MessageContext): Promise<void> {
  const { heartbeatUrl } = context.project().settings;

  if (!heartbeatUrl || (await isCutOff(context))) {
    return;
  }

  const signal = AbortSignal.any([context.closed, AbortSignal.timeout(TIMEOUT_MS)]);
  const response = await fetch(heartbeatUrl, { signal }).catch(() => undefined);

  await response?.body?.cancel();

  if (!response?.ok && !context.closed.aborted) {
    const answer = response ? `answered ${response.status}` : "could not be reached";

    context.emit({ type: "notice", text: `The heartbeat_url ${answer}.` });
  }
}
