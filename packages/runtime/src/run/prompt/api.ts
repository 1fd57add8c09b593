import { type Capability, signatureOf } from "@watch/capabilities";

/** The API as a model reads it: one line a function. */
export function describeApi(capabilities: readonly Capability[]): string {
  return capabilities
    .map((capability) => `watch.${signatureOf(capability)} ${capability.description}`)
    .join("\n");
}
