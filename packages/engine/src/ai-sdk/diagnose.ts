import { APICallError } from "@ai-sdk/provider";
import { SECOND_MS } from "../clock.js";
import type { Mask } from "../mask.js";
import { messageOf, oneLine, shorten } from "../text.js";
import type { Connection } from "./providers.js";

const MAX_DETAIL_CHARS = 400;

/** The request never reached a server. */
const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|.*CONNECT_TIMEOUT)$/;
const BAD_CERTIFICATE = /CERT|^ERR_SSL|^UNABLE_TO_VERIFY/;
const SILENT = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/;

/** A gateway stopped waiting, and the model behind it may have carried on. */
const GATEWAY_TIMEOUTS = [408, 504, 524];

/** What a failed request means. */
export interface Diagnosis {
  /** Masked, with the remedy if there is one. */
  message: string;
  status?: number;
  /** Certain to have cost nothing. */
  free: boolean;
  /** May pass without the owner. */
  transient: boolean;
  /** How long to wait before another try, where that is known. */
  retryAfterMs?: number;
}

export function diagnose(error: unknown, connection: Connection, mask: Mask): Diagnosis {
  const { model } = connection.priced;
  const detail = shorten(oneLine(mask.apply(detailOf(error))), MAX_DETAIL_CHARS).replace(/\.$/, "");
  const status = statusOf(error);

  if (status !== undefined && status >= 400) {
    const outOfCredit = status === 402 || /insufficient_quota/.test(bodyOf(error));
    const remedy = outOfCredit ? " Add credit to the account." : remedyFor(status, connection);

    return {
      message: `${model} answered ${status}: ${detail}.${remedy}`,
      status,
      free: !GATEWAY_TIMEOUTS.includes(status),
      transient: !outOfCredit && (status >= 500 || [408, 409, 429].includes(status)),
      retryAfterMs: retryAfterMsOf(error),
    };
  }

  const code = codeOf(error);

  if (NOT_CONNECTED.test(code) || BAD_CERTIFICATE.test(code)) {
    const where = APICallError.isInstance(error) ? ` at ${new URL(error.url).origin}` : "";

    return {
      message: `${model} could not be reached${where}: ${detail}.`,
      free: true,
      transient: NOT_CONNECTED.test(code),
    };
  }

  if (SILENT.test(code)) {
    return {
      message: `${model} took the request, but gave no answer in five minutes.`,
      free: false,
      transient: true,
      // What is left of the run is better spent on a fallback.
      retryAfterMs: Infinity,
    };
  }

  return { message: `${model} gave no usable answer: ${detail}.`, free: false, transient: true };
}

function remedyFor(status: number, { keyVariable }: Connection): string {
  if (status === 401 || status === 403) {
    return ` Check ${keyVariable ?? "api_key"}.`;
  }

  return status === 404 ? " Check model and base_url." : "";
}

function detailOf(error: unknown): string {
  return messageOf(error) || bodyOf(error) || "no reason given";
}

function bodyOf(error: unknown): string {
  return (APICallError.isInstance(error) && error.responseBody) || "";
}

/** OpenRouter can answer 200 and put the real status in the body. */
function statusOf(error: unknown): number | undefined {
  if (!APICallError.isInstance(error)) {
    return undefined;
  }

  const code = (error.data as { code?: unknown } | null | undefined)?.code;

  return error.statusCode === 200 && typeof code === "number" ? code : error.statusCode;
}

function retryAfterMsOf(error: unknown): number | undefined {
  const headers = APICallError.isInstance(error) ? error.responseHeaders : undefined;
  const seconds = Number.parseFloat(headers?.["retry-after"] ?? "");

  return seconds >= 0 ? seconds * SECOND_MS : undefined;
}

/** The system's error code, from however deep in the chain of causes. */
function codeOf(error: unknown): string {
  if (!(error instanceof Error)) {
    return "";
  }

  return "code" in error && typeof error.code === "string" ? error.code : codeOf(error.cause);
}
