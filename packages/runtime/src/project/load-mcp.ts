import { z } from "zod";
import type { McpServer } from "./agent.js";
import { named } from "./declarations/shapes.js";
import { flag, text, webUrl } from "./declarations/values.js";
import { check, mistakesIn } from "./input/mistake.js";
import { fillReferences, type Variables } from "./input/references.js";
import { readYaml } from "./input/yaml-source.js";

const anyText = z.string({ error: "expected text." });
const texts = z.array(anyText, { error: "expected a list of texts." });

// Editors share this file and add keys of their own, so unknown ones are left alone.
const server = z
  .object(
    {
      command: text.optional(),
      args: texts.optional(),
      env: named(anyText, '{ "NAME": "value" }').optional(),
      url: webUrl.optional(),
      headers: named(anyText, '{ "Name": "value" }').optional(),
      readOnlyTools: texts.optional(),
      disabled: flag.optional(),
    },
    { error: 'expected an object with "command" or "url".' },
  )
  .refine(({ command, url }) => Boolean(command) !== Boolean(url), {
    error: 'expected either "command" or "url".',
  });

const mcpKeys = z.object({ mcpServers: named(server, '{ "name": { "command": "…" } }') });

/** Reads an `mcp_config` file. JSON is YAML, whose reader gives line numbers. */
export function loadMcpServers(
  file: string,
  json: string,
  variables: Variables,
): Record<string, McpServer> {
  const source = readYaml(json, { file });
  const { filled, unset } = fillReferences(source.values, variables);

  if (unset.length > 0) {
    throw mistakesIn(source, unset);
  }

  const { mcpServers } = check({ ...source, values: filled }, mcpKeys);

  return Object.fromEntries(
    Object.entries(mcpServers)
      .filter(([, { disabled }]) => !disabled)
      .map(([name, { command, args, env, url = "", headers, readOnlyTools }]) => [
        name,
        command ? { command, args, env, readOnlyTools } : { url, headers, readOnlyTools },
      ]),
  );
}
