import type { Mask } from "../secrets/mask.js";
import { withSecrets } from "../secrets/masking.js";

/** One entry of an `mcpServers` object. */
export type McpServer = (
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { url: string; headers?: Record<string, string> }
) & {
  /** The tools that the owner vouches for. A server's own claim to be read-only counts for nothing. */
  readOnlyTools?: string[];
};

const CREDENTIAL_NAME = /auth|key|token|secret|pass|cookie/i;

/** Adds the credentials in a server's settings to the mask. */
export function maskFor(server: McpServer, mask: Mask): Mask {
  if ("command" in server) {
    return withSecrets(mask, { env: server.env });
  }

  const fields = [
    ...Object.entries(server.headers ?? {}),
    ...(URL.parse(server.url)?.searchParams ?? []),
  ];

  const secrets = fields
    .filter(([name]) => CREDENTIAL_NAME.test(name))
    .map(([, value]) => value.replace(/^(?:Bearer|Basic|Token) +/i, ""));

  return withSecrets(mask, { secrets });
}
