import { createCapabilities } from "@watch/capabilities";
import type { Variables } from "./input/references.js";
import type { Settings } from "./settings.js";

/** A warning for each allowed command that does not exist: its check would be lost in silence. */
export function unavailableCommands(settings: Settings, { PATH = "" }: Variables): string[] {
  const { readRoot, commands, introspectAllowlist = [] } = settings;

  function isAvailable(command: string): boolean {
    const options = { readRoot, commands, env: { PATH }, introspectAllowlist: [command] };

    return createCapabilities(options).some(({ name }) => name === "introspect");
  }

  return introspectAllowlist
    .filter((command) => !isAvailable(command))
    .map(
      (command) =>
        `introspect_allowlist names "${command}", which this application does not have. Correct it, or define it under commands.`,
    );
}
