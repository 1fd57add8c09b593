import type { LanguageModelV3 } from "@ai-sdk/provider";
import { wrapLanguageModel } from "ai";
import type { InjectedModel } from "../engine.js";
import { ModelFailure } from "../model-failure.js";
import type { PricedModel } from "../price.js";
import { type ModelChoice, PROVIDERS } from "../providers.js";
import type { Diagnosis } from "./diagnose.js";
import { type Access, type Api, type SdkProvider, SERVICES } from "./services.js";

/** A model that is ready to be called. */
export interface Connection {
  model: LanguageModelV3;
  priced: PricedModel;
  /** Whether it caches only what is marked, and charges for that. The others cache unasked. */
  marksCache: boolean;
  /** Where the owner puts its key. */
  keyVariable?: string;
  /** A current model of the same provider. */
  suggestedModel?: string;
  /** Moves `model` to another API of the server, if the failure calls for one. */
  switchApi(failure: Diagnosis): Promise<boolean>;
}

export async function connect(choice: ModelChoice | InjectedModel): Promise<Connection> {
  if ("modelId" in choice) {
    return adopt(choice);
  }

  const { defaultUrl, apis } = SERVICES[choice.provider as SdkProvider];
  const { keyVariables, suggestedModel } = PROVIDERS[choice.provider];
  const [keyVariable] = keyVariables;

  if (keyVariable && !choice.apiKey) {
    throw new ModelFailure(
      "failed",
      `${choice.model} needs a key for ${choice.provider}. Set ${keyVariable} in the environment or in .env.`,
    );
  }

  const access = { baseURL: addressOf(choice, defaultUrl), apiKey: choice.apiKey ?? "" };

  return {
    ...(await openApis(apis(choice), choice, access)),
    priced: choice,
    marksCache: marksCache(choice),
    keyVariable,
    suggestedModel,
  };
}

async function openApis(
  [first, ...others]: [Api, ...Api[]],
  choice: ModelChoice,
  access: Access,
): Promise<Pick<Connection, "model" | "switchApi">> {
  let api = first;
  let current = await api.create(choice, access);

  return {
    model: wrapLanguageModel({
      model: current,
      middleware: {
        specificationVersion: "v3",
        wrapGenerate: async ({ params }) =>
          current.doGenerate({ ...params, providerOptions: api.providerOptions }),
      },
    }),

    async switchApi(failure) {
      const next = api.givesWayTo?.(failure) && others.shift();

      if (next) {
        api = next;
        current = await next.create(choice, access);
      }

      return Boolean(next);
    },
  };
}

function adopt(model: InjectedModel): Connection {
  if (model.specificationVersion !== "v3") {
    throw new ModelFailure("failed", `${model.modelId} must come from a provider for AI SDK 6.`);
  }

  const priced = { provider: model.provider.replace(/\..*/, ""), model: model.modelId };

  return { model, priced, marksCache: marksCache(priced), switchApi: async () => false };
}

/** An address with no path, such as `http://gpu-box:11434`, gets the provider's usual one. */
function addressOf({ model, baseUrl }: ModelChoice, defaultUrl?: string): string {
  const address = baseUrl ?? defaultUrl;

  if (!address || !/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new ModelFailure(
      "failed",
      `${model} needs its server's address. Set base_url, such as http://127.0.0.1:8080/v1.`,
    );
  }

  const url = new URL(address);

  if (defaultUrl && url.pathname === "/") {
    url.pathname = new URL(defaultUrl).pathname;
  }

  return url.href;
}

function marksCache({ provider, model }: PricedModel): boolean {
  return provider === "anthropic" || (provider === "openrouter" && model.includes("anthropic/"));
}
