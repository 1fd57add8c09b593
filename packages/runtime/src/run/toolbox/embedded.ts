import { type Capability, CapabilityError, type Mask, maskData } from "@watch/capabilities";
import { messageOf } from "../../contracts/watch-error.js";

/** An embedder's read function counts as a look at its own name, unless it names its sources. */
function withLooks(capability: Capability): Capability {
  return {
    ...capability,
    async handler(args, context) {
      let hasLooked = false;

      const onLook: typeof context.onLook = (look) => {
        hasLooked = true;
        context.onLook(look);
      };

      try {
        const value = await capability.handler(args, { ...context, onLook });

        if (!hasLooked) {
          onLook({ source: capability.name });
        }

        return value;
      } catch (error) {
        const isRefusal = error instanceof CapabilityError && error.code !== "unreadable";

        if (!hasLooked && !isRefusal) {
          onLook({ source: capability.name, failure: messageOf(error) });
        }

        throw error;
      }
    },
  };
}

/** As JSON would carry it, so that a driver's dates and big integers arrive as text. */
function toPlainData(value: unknown): unknown {
  const json = JSON.stringify(value, (_key, item) =>
    typeof item === "bigint" ? String(item) : item,
  );

  return json && JSON.parse(json);
}

/** Before a script can cut or re-encode the result, and before a plan stores the preview. */
function withMask(capability: Capability, mask: Mask): Capability {
  const preview = capability.preview?.bind(capability);

  return {
    ...capability,
    handler: async (args, context) =>
      maskData(toPlainData(await capability.handler(args, context)), mask),
    preview:
      preview &&
      (async (args, context) => {
        const shown = await preview(args, context);

        return { ...shown, text: mask.apply(shown.text) };
      }),
  };
}

/** Gives an embedder's capability what each built-in one does for itself. */
export function adopt(capability: Capability, mask: Mask): Capability {
  const masked = withMask(capability, mask);

  return capability.effect === "read" ? withLooks(masked) : masked;
}
