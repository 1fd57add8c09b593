import { WatchError } from "@watch/runtime";
import type { Context } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { accessOf } from "./access.js";
import { BareFailurePage, FailurePage } from "./pages/failure.js";
import { addressOf, type Query, type Site, type View, ViewContext } from "./view.js";

type Reply = Response | Promise<Response>;

function respond(context: Context, page: Child, code: ContentfulStatusCode): Reply {
  return context.html(html`<!doctype html>${page}`, code, { "Cache-Control": "no-store" });
}

export async function readView(
  context: Context,
  { watch, base }: Site,
  recentRuns = 1,
): Promise<View> {
  return { base, ...accessOf(context), status: await watch.status({ recentRuns }) };
}

export function respondWithPage(
  context: Context,
  view: View,
  page: Child,
  code: ContentfulStatusCode = 200,
): Reply {
  return respond(context, <ViewContext.Provider value={view}>{page}</ViewContext.Provider>, code);
}

export function redirect(
  context: Context,
  { base }: Site,
  path: string,
  query?: Query,
  fragment = "",
): Response {
  return context.redirect(addressOf({ base, ...accessOf(context) }, path, query) + fragment, 303);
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

export async function respondWithFailure(
  context: Context,
  site: Site,
  error: Error,
): Promise<Response> {
  const code = codeOf(error);
  const isExpected = code !== 500;

  if (!isExpected) {
    console.error(error);
  }

  // An unexpected message has passed no mask, so it stays in the log.
  const failure = {
    code,
    message: isExpected ? error.message : "The cause is in the dashboard's own output.",
  };

  // The store may be the very thing that failed.
  const view = accessOf(context) && (await readView(context, site).catch(() => undefined));
  const mayResume = code === 401 && context.req.method === "GET";

  return view
    ? respondWithPage(context, view, <FailurePage {...failure} />, code)
    : respond(
        context,
        <BareFailurePage base={site.base} mayResume={mayResume} {...failure} />,
        code,
      );
}
