import type { DiscoverOptions, Discovery } from "../../contracts/discovery.js";

/** Looks at the project and the host for what to watch. It connects to nothing, and gives no secret. */
export async function discover(options: DiscoverOptions = {}): Promise<Discovery> {
  const { runDiscovery } = await import("./run-discovery.js");

  return runDiscovery(options);
}
