import { WatchError } from "@watch/runtime";
import type { Context } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { FailurePage } from "./pages/failure.js";
import { type View, ViewContext } from "./view.js";

type Reply = Response | Promise<Response>;

function respond(context: Context, page: Child, code: ContentfulStatusCode): Reply {
  return context.html(html`<!doctype html>${page}`, code, { "Cache-Control": "no-store" });
}

export function respondWithPage(context: Context, view: View, page: Child): Reply {
  return respond(context, <ViewContext.Provider value={view}>{page}</ViewContext.Provider>, 200);
}

function codeOf(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) {
    return error.status;
  }

  if (error instanceof WatchError) {
    return error.code === "usage" ? 400 : 409;
  }

  return 500;
}

/** Reads nothing from the store, which may be the very thing that failed. */
export function respondWithFailure(context: Context, base: string, error: Error): Reply {
  const code = codeOf(error);
  const isExpected = code !== 500;

  if (!isExpected) {
    console.error(error);
  }

  // An unexpected message has passed no mask, so it stays in the log.
  const message = isExpected ? error.message : "The cause is in the dashboard's own output.";

  return respond(context, <FailurePage base={base} code={code} message={message} />, code);
}
