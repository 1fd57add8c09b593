import { createCapabilities, parseArguments } from "../../src/index.js";

/** Calls capabilities by name, as a script would, and collects their looks. */
export function createCaller(options, signal = new AbortController().signal) {
  const capabilities = createCapabilities(options);
  const looks = [];
  const context = { signal, onLook: (look) => looks.push(look) };

  const through =
    (method) =>
    async (name, ...values) => {
      const capability = capabilities.find((candidate) => candidate.name === name);

      return capability[method](parseArguments(capability, values), context);
    };

  return { capabilities, looks, call: through("handler"), preview: through("preview") };
}
