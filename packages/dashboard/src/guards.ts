import type { Context, MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";

const SELF = ["'self'"];
const NONE = ["'none'"];

export const securityHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    fontSrc: SELF,
    connectSrc: SELF,
    formAction: SELF,
    baseUri: NONE,
    frameAncestors: NONE,
  },
  // Under `no-referrer`, browsers post our own forms with `Origin: null`.
  referrerPolicy: "strict-origin",
  xFrameOptions: "DENY",
  // It would bind the whole domain of a service that mounts the dashboard.
  strictTransportSecurity: false,
});

export function hostOf({ req }: Context): string {
  return (req.header("host") ?? new URL(req.url).host).toLowerCase();
}

/** Stops DNS rebinding: a foreign name that resolves to this machine. */
export function checkHost(allowedHosts: readonly string[]): MiddlewareHandler {
  const allowed = new Set(allowedHosts.map((host) => host.toLowerCase()));

  return (context, next) => {
    const host = hostOf(context);

    if (!allowed.has(host) && !allowed.has(host.replace(/:\d+$/, ""))) {
      throw new HTTPException(403, { message: `The dashboard does not answer to "${host}".` });
    }

    return next();
  };
}

/** The port counts: to a SameSite cookie, every other server on this host is the same site. */
export const checkOrigin: MiddlewareHandler = (context, next) => {
  const origin = context.req.header("origin");

  if (origin !== undefined && !(URL.canParse(origin) && new URL(origin).host === hostOf(context))) {
    throw new HTTPException(403, { message: "The request came from another site." });
  }

  return next();
};
