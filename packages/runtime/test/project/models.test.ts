import { describe, expect, it } from "vitest";
import { chooseModels } from "../../src/project/choose-models.js";
import { adHocAgent, findAgent } from "../../src/project/find-agent.js";
import { agentFile, load } from "./support.js";

const KEYS = {
  OPENROUTER_API_KEY: "router-key",
  ANTHROPIC_API_KEY: "anthropic-key",
  OPENAI_API_KEY: "openai-key",
};
const LOCAL = "provider: openai-compatible\nmodel: m\nbase_url: http://127.0.0.1:1/v1";

function choose(yaml, frontmatter, env = KEYS) {
  const project = load({ "watchd.yaml": yaml, "agents/a.md": agentFile(frontmatter) }, { env });

  return chooseModels(project, findAgent(project, "a"));
}

describe("choosing models", () => {
  it.each([
    ["", "", { provider: "claude-code", model: "sonnet" }],
    ["model: a/b", "model: Haiku", { provider: "claude-code", model: "haiku" }],
    ["model: a/b", "", { provider: "openrouter", model: "a/b", apiKey: "router-key" }],
    [
      "provider: anthropic",
      "model: haiku",
      { provider: "anthropic", model: "claude-haiku-5-5", apiKey: "anthropic-key" },
    ],
    [
      LOCAL,
      "model: n",
      { provider: "openai-compatible", model: "n", baseUrl: "http://127.0.0.1:1/v1" },
    ],
    [
      `${LOCAL}\napi_key: local`,
      "provider: openai\nmodel: g",
      { provider: "openai", model: "g", apiKey: "openai-key" },
    ],
    [LOCAL, "provider: claude-code", { provider: "claude-code", model: "sonnet" }],
  ])("settings %j and agent %j", (yaml, frontmatter, choice) => {
    expect(choose(yaml, frontmatter)).toEqual([choice]);
  });

  it("never takes a key for a choice of model", () => {
    const project = load({ "watchd.yaml": "fallback: [{ model: a/b }]" }, { env: KEYS });

    expect(chooseModels(project, findAgent(project, "health"))).toEqual([]);
    expect(chooseModels(project, adHocAgent(project, "ask", "Why?"))).toEqual([]);
  });

  it("needs no model without a prompt", () => {
    const project = load({
      "watchd.yaml": "model: a/b",
      "agents/a.md": agentFile("probe: builtin:health", ""),
    });

    expect(chooseModels(project, project.agents[0])).toEqual([]);
  });

  it("puts fallbacks last, and keeps the project's key to the project's address", () => {
    const fallback = "fallback: [{ model: n }, { model: o, base_url: 'http://127.0.0.1:2' }]";

    expect(choose(`${LOCAL}\napi_key: local\n${fallback}`, "")).toMatchObject([
      { model: "m", apiKey: "local" },
      { model: "n", apiKey: "local", baseUrl: "http://127.0.0.1:1/v1" },
      { model: "o", apiKey: undefined },
    ]);
  });

  it("names what is missing", () => {
    expect(() => choose("model: a/b", "", {})).toThrow("OPENROUTER_API_KEY is not set");
    expect(() => choose("provider: openai-compatible", "model: m")).toThrow("base_url is not set");
    expect(() => choose("provider: ollama", "")).toThrow("needs a model for ollama");
  });
});
