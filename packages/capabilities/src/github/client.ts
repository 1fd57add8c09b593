import { setTimeout as sleep } from "node:timers/promises";
import type { Octokit } from "@octokit/rest";
import { CapabilityError } from "../capability-error.js";
import type { GitHubOptions } from "../options.js";
import type { Mask } from "../secrets/mask.js";
import { describeFailure } from "../secrets/masking.js";

/** A longer wait is handed back to the caller, whose run has better things to do. */
const MAX_WAIT_SECONDS = 10;
const DEFAULT_WAIT_SECONDS = 60;

const REPO_NAME = /^(?:https:\/\/[^/]+\/)?([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

export interface GitHub {
  rest: Octokit["rest"];
  repo: { owner: string; repo: string };
}

export interface ClientOptions {
  /** Has to know the token. */
  mask: Mask;
  /** For each request. */
  timeoutMs: number;
  signal?: AbortSignal;
}

export function statusOf(error: unknown): number | undefined {
  return (error as { response?: { status?: number } }).response?.status;
}

/** Undefined unless the response is a rate limit. */
function secondsToWait({ status, headers }: Response): number | undefined {
  if (status !== 403 && status !== 429) {
    return undefined;
  }

  if (headers.has("retry-after")) {
    return Number(headers.get("retry-after")) || 1;
  }

  if (headers.get("x-ratelimit-remaining") === "0") {
    return Math.max(1, Math.ceil(Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000));
  }

  return status === 429 ? DEFAULT_WAIT_SECONDS : undefined;
}

function patientFetch({ timeoutMs, signal }: ClientOptions) {
  return async function send(url: string, init: RequestInit, isRetry = false): Promise<Response> {
    // A timeout signal that only AbortSignal.any refers to may be collected before it fires.
    const deadline = new AbortController();
    const signals = signal ? [deadline.signal, signal] : [deadline.signal];

    setTimeout(
      () => deadline.abort(new Error(`no answer in ${timeoutMs / 1000} s`)),
      timeoutMs,
    ).unref();

    const response = await fetch(url, { ...init, signal: AbortSignal.any(signals) });
    const seconds = secondsToWait(response);

    if (seconds === undefined) {
      return response;
    }

    await response.body?.cancel();

    if (isRetry || seconds > MAX_WAIT_SECONDS) {
      throw new Error(`its rate limit lifts in ${seconds} s`);
    }

    await sleep(seconds * 1000, undefined, { signal });

    return send(url, init, true);
  };
}

function remedyFor(status: number | undefined): string {
  switch (status) {
    case 401:
    case 403:
    case 404:
      return "The owner has to check github.repo and the token's access to contents and pull requests.";
    case 409:
      return "The repository needs a first commit.";
    default:
      return "";
  }
}

/** Octokit's errors carry the request and whatever was echoed, so none of them leaves here. */
export async function withGitHub<Result>(
  { token, repo, apiUrl }: GitHubOptions,
  options: ClientOptions,
  work: (github: GitHub) => Promise<Result>,
): Promise<Result> {
  const [, owner, name] = REPO_NAME.exec(repo.trim()) ?? [];

  if (!owner || !name) {
    throw new CapabilityError(
      "unreadable",
      "github.repo is not owner/name. The owner has to fix it.",
    );
  }

  const { Octokit } = await import("@octokit/rest");
  const ignore = (): void => {};

  const { rest } = new Octokit({
    auth: token.trim(),
    baseUrl: apiUrl?.replace(/\/+$/, "") || "https://api.github.com",
    userAgent: "watchd",
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    request: { fetch: patientFetch(options) },
  });

  try {
    return await work({ rest, repo: { owner, repo: name } });
  } catch (error) {
    options.signal?.throwIfAborted();

    if (error instanceof CapabilityError) {
      throw new CapabilityError(error.code, options.mask.apply(error.reason), error.advice);
    }

    const status = statusOf(error);
    const what = status ? `GitHub answered ${status}` : "GitHub could not be used";

    throw new CapabilityError(
      "unreadable",
      `${what}: ${describeFailure(error, options.mask)}. ${remedyFor(status)}`.trim(),
      "Do not retry in this run; say so in the report.",
    );
  }
}
