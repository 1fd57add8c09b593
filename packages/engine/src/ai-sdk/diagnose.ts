import { APICallError, type LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import { SECOND_MS } from "../clock.js";
import type { Mask } from "../mask.js";
import { isJsonObject, messageOf, oneLine, parseJson, shorten } from "../text.js";
import type { Connection } from "./connect.js";

const MAX_DETAIL_CHARS = 400;

/** The request never reached a server. */
const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|.*CONNECT_TIMEOUT)$/;
const BAD_CERTIFICATE = /CERT|^ERR_SSL|^UNABLE_TO_VERIFY/;
const SILENT = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/;

/** A gateway stopped waiting, and the model behind it may have carried on. */
const GATEWAY_TIMEOUTS = [408, 504, 524];

/** Gemini's finish reasons for a tool call that it failed to write. */
const BROKEN_CALL = /^(error$|MALFORMED_|UNEXPECTED_TOOL|TOO_MANY_TOOL|MISSING_THOUGHT)/;

const UNKNOWN_MODEL =
  /not a valid model|(invalid|unknown) model|model.*(not found|not exist|retired|deprecated|decommissioned|no longer)/i;

/** Gemini gives the wait in the body, as a `google.rpc.RetryInfo`. */
const RETRY_INFO = /"retryDelay"\s*:\s*"([\d.]+)s"/;

/** What a failed request means. */
export interface Diagnosis {
  /** Masked, with the remedy if there is one. */
  message: string;
  status?: number;
  /** The server's own words, masked. */
  detail?: string;
  /** Certain to have cost nothing. */
  free: boolean;
  /** May pass without the owner. */
  transient: boolean;
  /** How long to wait before another try, where that is known. */
  retryAfterMs?: number;
}

export class RequestFailure extends Error {
  override readonly name = "RequestFailure";

  constructor(readonly diagnosis: Diagnosis) {
    super(diagnosis.message);
  }
}

/** For an answer that arrived, but that the model broke off. */
export function diagnoseAnswer(
  { finishReason: { unified, raw } }: LanguageModelV3GenerateResult,
  modelName: string,
): Diagnosis | undefined {
  if (unified !== "error" && unified !== "content-filter" && !BROKEN_CALL.test(raw ?? "")) {
    return undefined;
  }

  return {
    message: `${modelName} broke off its answer (${raw ?? unified}).`,
    free: false,
    transient: unified !== "content-filter",
  };
}

export function diagnose(error: unknown, connection: Connection, mask: Mask): Diagnosis {
  const { model } = connection.priced;
  const detail = shorten(oneLine(mask.apply(detailOf(error))), MAX_DETAIL_CHARS).replace(/\.$/, "");
  const status = statusOf(error);

  if (status !== undefined && status >= 400) {
    const outOfCredit = status === 402 || /insufficient_quota/.test(bodyOf(error));
    const remedy = outOfCredit
      ? " Add credit to the account."
      : remedyFor(status, detail, connection);

    return {
      message: `${model} answered ${status}: ${detail}.${remedy}`,
      status,
      detail,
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

function remedyFor(status: number, detail: string, connection: Connection): string {
  const { keyVariable = "api_key", suggestedModel } = connection;

  if (status === 404 || status === 410 || (status < 500 && UNKNOWN_MODEL.test(detail))) {
    const example = suggestedModel ? ` A current model is ${suggestedModel}.` : "";

    return ` Check model and base_url: the model may be retired or misspelt.${example}`;
  }

  if (status === 401 || status === 403) {
    return ` Check ${keyVariable}.`;
  }

  return /context (length|size|window)/i.test(detail) ? " Set model to one with more context." : "";
}

/** Ollama and some gateways word an error in a form that their provider does not read. */
function detailOf(error: unknown): string {
  const body = parseJson(bodyOf(error));
  const words = isJsonObject(body) && [body.error, body.message].find((v) => typeof v === "string");

  return words || messageOf(error) || bodyOf(error) || "no reason given";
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
  const seconds = Number.parseFloat(
    headers?.["retry-after"] ?? RETRY_INFO.exec(bodyOf(error))?.[1] ?? "",
  );

  return seconds >= 0 ? seconds * SECOND_MS : undefined;
}

/** The system's error code, from however deep in the chain of causes. */
function codeOf(error: unknown): string {
  if (!(error instanceof Error)) {
    return "";
  }

  return "code" in error && typeof error.code === "string" ? error.code : codeOf(error.cause);
}
