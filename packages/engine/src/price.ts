import type { ModelPrice } from "@pydantic/genai-prices";
import type { ModelChoice, Price } from "./providers.js";

const FREE: Price = { input: 0, output: 0 };

/** OpenRouter's suffixes that choose between the hosts of a model, which keeps its price. */
const ROUTING_SUFFIX = /:(nitro|floor|exacto|online)(?=:|$)/g;

/** A `ModelChoice`, or the same facts of a model that an embedder passed. */
export type PricedModel = Pick<ModelChoice, "model" | "baseUrl"> & { provider: string };

/**
 * The owner's price, else the published one, from data that ships with genai-prices.
 * Some models cost more above a size of input: `inputTokens` selects the tier.
 */
export async function findPrice(
  choice: PricedModel,
  prices: Readonly<Record<string, Price>>,
  inputTokens = 0,
): Promise<Price | undefined> {
  const model = choice.model.replace(ROUTING_SUFFIX, "");
  const listed = [choice.model, model].find((name) => Object.hasOwn(prices, name));

  if (listed) {
    return prices[listed];
  }

  const { provider } = choice;

  if (provider === "ollama" || (provider === "openrouter" && model.endsWith(":free"))) {
    return FREE;
  }

  const published = await findPublished({ ...choice, model });

  return published && toPrice(published, inputTokens);
}

async function findPublished(choice: PricedModel): Promise<ModelPrice | undefined> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");

  // A compatible server is known by its address. Failing that, it is taken to resell the model.
  const provider =
    choice.provider === "openai-compatible"
      ? (findProvider({ providerApiUrl: choice.baseUrl }) ??
        findProvider({ modelId: choice.model }))
      : findProvider({ providerId: choice.provider });

  return provider && calcPrice({}, choice.model, { providerId: provider.id })?.model_price;
}

function toPrice(published: ModelPrice, inputTokens: number): Price | undefined {
  const rateOf = (key: string): number | undefined => {
    const rate = published[key];

    if (typeof rate !== "object") {
      return rate;
    }

    return rate.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? rate.base;
  };

  // The data lists a free model with no rates at all.
  if (Object.keys(published).length === 0) {
    return FREE;
  }

  const input = rateOf("input_mtok");
  const output = rateOf("output_mtok");

  if (input === undefined || output === undefined) {
    return undefined;
  }

  return {
    input,
    output,
    cacheRead: rateOf("cache_read_mtok"),
    cacheWrite: rateOf("cache_write_mtok"),
  };
}
