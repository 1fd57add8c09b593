import { expect, test, vi } from "vitest";
import { fakeModel, thinkWith } from "./assignment.js";

const { loaded, noting } = vi.hoisted(() => {
  const loaded: string[] = [];

  const noting = (name) => (importOriginal) => {
    loaded.push(name);

    return importOriginal();
  };

  return { loaded, noting };
});

vi.mock("@ai-sdk/anthropic", noting("anthropic"));
vi.mock("@ai-sdk/google", noting("google"));
vi.mock("@ai-sdk/openai", noting("openai"));
vi.mock("@ai-sdk/openai-compatible", noting("openai-compatible"));
vi.mock("@openrouter/ai-sdk-provider", noting("openrouter"));
vi.mock("@modelcontextprotocol/sdk/server/index.js", noting("mcp"));
vi.mock("ai", noting("ai"));
vi.mock("ollama-ai-provider-v2", noting("ollama"));
vi.mock("@pydantic/genai-prices", noting("prices"));

test("only the provider in use is loaded, and only once it is called", async () => {
  await import("../src/index.js");
  expect(loaded).toEqual([]);

  const model = await fakeModel([{ text: "." }]);
  await thinkWith({ models: [model.choice], prices: { small: { input: 1, output: 1 } } });

  expect(loaded).toEqual(["ai", "openai-compatible"]);
});
