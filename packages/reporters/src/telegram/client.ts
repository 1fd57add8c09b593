import { Api, GrammyError, HttpError, type RawApi } from "grammy";
import { redact, SendError } from "../delivery/send-error.js";

/** Longer than a long poll. */
const TIMEOUT_SECONDS = 40;

type Payload<Method extends keyof RawApi> = Extract<
  NonNullable<Parameters<RawApi[Method]>[0]>,
  object
>;

/** The Bot API. Every failure is a `SendError` that does not hold the token. */
export type Client = <Method extends keyof RawApi>(
  method: Method,
  payload: Payload<Method> | undefined,
  signal?: AbortSignal,
) => Promise<Awaited<ReturnType<RawApi[Method]>>>;

export function createClient(botToken: string, apiRoot: string | undefined): Client {
  const { raw } = new Api(botToken, { apiRoot, timeoutSeconds: TIMEOUT_SECONDS });

  // The part after the colon is the secret, however an echo spells the colon.
  const secrets = [botToken, botToken.slice(botToken.indexOf(":") + 1)];

  return async (method, payload, signal) => {
    try {
      return await Reflect.apply(raw[method], raw, payload ? [payload, signal] : [signal]);
    } catch (error) {
      throw toSendError(error, secrets);
    }
  };
}

function toSendError(error: unknown, secrets: readonly string[]): SendError {
  if (error instanceof GrammyError && typeof error.error_code === "number") {
    const { retry_after: seconds, migrate_to_chat_id: migratedTo } = error.parameters;
    const detail = redact(String(error.description), secrets);

    return new SendError(`Telegram answered ${error.error_code}: ${detail}`, {
      status: error.error_code,
      retryAfterMs: seconds === undefined ? undefined : seconds * 1000,
      migratedTo,
    });
  }

  const cause = error instanceof HttpError ? error.error : error;
  const { code, type, message } = cause as Error & { code?: string; type?: string };

  // The parser quotes a few characters of the body, which can be a few characters of the token.
  const isForeign = type === "invalid-json" || cause instanceof GrammyError;
  const reason = isForeign ? "the answer did not come from the Bot API" : (code ?? message);

  return new SendError(`Telegram could not be reached: ${redact(reason, secrets)}`);
}
