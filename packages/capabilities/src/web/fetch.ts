import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import type { Surroundings } from "../options.js";
import { maskAndCut } from "../secrets/masking.js";
import { checkUrl } from "./guard.js";

/** Read beyond the cap, so that a secret lying across it is still recognised. */
const CONTEXT_BYTES = 16 * 1024;
const ERROR_EXCERPT_BYTES = 500;

/** A wrong guess at a URL, which is not a failed look. */
const ABSENT_STATUSES = new Set([404, 410]);

const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip)\b)/i;

function refuseBinary({
  statusCode = 0,
  headers: { "content-type": type = "" },
}: IncomingMessage): void {
  if (statusCode < 400 && BINARY_TYPE.test(type)) {
    throw new CapabilityError("bad_argument", `the URL gives ${type}, not text. Use http_check.`);
  }
}

export function createFetch(surroundings: Surroundings): Capability {
  const { mask, limits } = surroundings;

  async function fetchText(url: URL, isReadable: boolean, signal: AbortSignal): Promise<string> {
    const { visit } = await import("./visit.js");
    const { readPage, toReadable } = await import("./page.js");
    const shownUrl = mask.apply(url.href);

    const result = await visit(url, surroundings, signal, {
      read(response) {
        refuseBinary(response);

        return readPage(response, limits.fetchBytes + CONTEXT_BYTES);
      },
    });

    if ("failure" in result) {
      throw result.isUnknownHost
        ? new CapabilityError("not_found", `${result.failure}. Check the host's name.`)
        : new CapabilityError("unreadable", `${shownUrl} could not be read: ${result.failure}.`);
    }

    const { status } = result.answer;

    if (ABSENT_STATUSES.has(status)) {
      throw new CapabilityError("not_found", `${shownUrl} gave HTTP ${status}. Check the path.`);
    }

    const isError = status >= 400;
    const { text, isUnfinished } =
      isReadable || isError ? await toReadable(result.answer) : result.answer;

    if (isError) {
      const excerpt = maskAndCut(text, mask, { maxBytes: ERROR_EXCERPT_BYTES, isUnfinished });

      throw new CapabilityError("unreadable", `${shownUrl} gave HTTP ${status}. ${excerpt}`.trim());
    }

    return maskAndCut(text, mask, { maxBytes: limits.fetchBytes, isUnfinished });
  }

  return defineCapability({
    name: "fetch",
    description: 'GET a URL; returns the body. {as="text"} gives a page\'s readable text.',
    args: z.object({ url: z.string(), as: z.enum(["raw", "text"]).optional() }),
    effect: "read",
    handler(args, context) {
      const url = checkUrl(args.url, mask, surroundings.fetch ?? {});

      return lookAt(mask.apply(url.href), context, () =>
        fetchText(url, args.as === "text", context.signal),
      );
    },
  });
}
