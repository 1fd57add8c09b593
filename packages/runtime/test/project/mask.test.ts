import { expect, it } from "vitest";
import { agentFile, load } from "./support.js";

it("masks the secrets of the settings, the agents and both .env files", () => {
  const mcpServers = {
    a: { url: "https://a.example.test", headers: { Authorization: "Bearer ${MCP}" } },
    b: { command: "b", args: ["${B_TOKEN}"] },
  };

  const { mask, dir } = load(
    {
      "watchd.yaml":
        "read_root: app\ndatabases:\n  shop: ${SHOP}\nheartbeat_url: https://hc.example.test/fig-1\nreporting: { webhook: { url: 'https://shop.example.test' } }",
      ".env": "DB_PASSWORD=plum-otter\nAPP_NAME=storefront",
      "app/.env": "DB_PASSWORD=pear-heron",
      "mcp.json": JSON.stringify({ mcpServers }),
      "agents/a.md": agentFile("env: [PGPASSWORD]\nmcp_config: mcp.json"),
    },
    {
      env: {
        PWD: "/srv/storefront",
        SHOP: "postgres://shop:lime-stoat@db/shop",
        OPENAI_API_KEY: "kiwi-crane",
        WATCHMAN_GITHUB_TOKEN: "date-finch",
        PGPASSWORD: "sloe-marten",
        MCP: "yuzu-vole",
        B_TOKEN: "quince-hare",
      },
    },
  );

  const secrets = [
    "plum-otter",
    "pear-heron",
    "lime-stoat",
    "kiwi-crane",
    "date-finch",
    "sloe-marten",
    "yuzu-vole",
    "quince-hare",
    "https://hc.example.test/fig-1",
  ];
  const ordinary = `storefront in /srv/storefront and ${dir}, at https://shop.example.test/cart`;

  expect(secrets.filter((secret) => mask.apply(`saw ${secret} here`).includes(secret))).toEqual([]);
  expect(mask.apply(ordinary)).toBe(ordinary);
});
