import { SECOND_MS } from "../clock.js";
import type { Runtime } from "../runtime.js";

const TIMEOUT_MS = 10 * SECOND_MS;

/** Never fails. The URL is a credential, so no message repeats it. */
export async function pingHeartbeat(runtime: Runtime): Promise<void> {
  const { heartbeatUrl } = runtime.project().settings;

  if (!heartbeatUrl) {
    return;
  }

  const signal = AbortSignal.any([runtime.closed, AbortSignal.timeout(TIMEOUT_MS)]);
  const response = await fetch(heartbeatUrl, { signal }).catch(() => undefined);

  await response?.body?.cancel();

  if (!response?.ok && !runtime.closed.aborted) {
    const answer = response ? `answered ${response.status}` : "could not be reached";

    runtime.emit({ type: "notice", text: `The heartbeat_url ${answer}.` });
  }
}
