import { type Watch, WatchError } from "@watch/runtime";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { requireToken } from "./access.js";
import { assetRoutes } from "./assets.js";
import { checkHost, checkOrigin, securityHeaders } from "./guards.js";
import { respondWithFailure } from "./respond.js";
import { actionRoutes } from "./routes/actions.js";
import { agentRoutes } from "./routes/agent-pages.js";
import { applicationRoutes } from "./routes/application-pages.js";

const LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"];
const MAX_BODY_BYTES = 32 * 1024;
const TOKEN_SHAPE = /^[\w.~+/=-]{16,256}$/;
const BASE_PATH_SHAPE = /^(?:\/[\w-][\w.-]*)*$/;

export interface DashboardOptions {
  /** Whoever holds it can approve plans. 16 to 256 characters of base64, hex or the like. */
  token: string;
  /** Where it is mounted, such as `/ops/watch`. Requests keep that prefix. Default: the root. */
  basePath?: string;
  /** Names that it answers to. One without a port matches any port. Default: loopback names. */
  allowedHosts?: readonly string[];
}

/** Gives a fetch handler. The watch stays the caller's to close. */
export function createDashboard(
  watch: Watch,
  { token, basePath = "", allowedHosts = LOOPBACK_HOSTS }: DashboardOptions,
): (request: Request) => Promise<Response> {
  const base = basePath.replace(/\/$/, "");

  if (!TOKEN_SHAPE.test(token ?? "")) {
    throw new WatchError(
      "usage",
      "The dashboard's token must be 16 to 256 letters, digits or any of _ . ~ + / = -",
    );
  }

  if (!BASE_PATH_SHAPE.test(base)) {
    throw new WatchError("usage", `"${basePath}" is not a base path such as /ops/watch.`);
  }

  const app = new Hono({ strict: false }).basePath(base);
  const site = { watch, base };

  app.use(securityHeaders, checkHost(allowedHosts), checkOrigin);
  app.route("/assets", assetRoutes());

  // Every route below this line needs the token.
  app.use(requireToken(token, base), bodyLimit({ maxSize: MAX_BODY_BYTES, onError: refuseBody }));
  app.route("/", applicationRoutes(site));
  app.route("/", agentRoutes(site));
  app.route("/", actionRoutes(site));

  app.onError((error, context) => respondWithFailure(context, site, error));
  app.notFound((context) =>
    respondWithFailure(
      context,
      site,
      new HTTPException(404, { message: "There is no page at this address." }),
    ),
  );

  return async (request) => app.fetch(request);
}

function refuseBody(): never {
  throw new HTTPException(413, { message: `A request holds at most ${MAX_BODY_BYTES} bytes.` });
}
