import { createHash, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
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

function hostOf({ req }: Context): string {
  return (req.header("host") ?? new URL(req.url).host).toLowerCase();
}

function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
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

export function requireToken(token: string, base: string): MiddlewareHandler {
  const expected = sha256(token);
  const matches = (given = ""): boolean => timingSafeEqual(sha256(given), expected);

  return (context, next) => {
    const { req } = context;

    // Cookies ignore ports, so two dashboards on one host need two names.
    const cookieName = `watch_${/:(\d+)$/.exec(hostOf(context))?.[1] ?? "token"}`;
    const isInUrl = matches(req.query("token"));
    const isInHeader = matches(/^bearer +(\S+)$/i.exec(req.header("authorization") ?? "")?.[1]);
    const isInCookie = matches(getCookie(context, cookieName));

    if (!isInUrl && !isInHeader && !isInCookie) {
      context.header("WWW-Authenticate", "Bearer");

      throw new HTTPException(401, {
        message: "Open the whole address that `watchd ui` printed. It changes at every start.",
      });
    }

    // A browser sends the cookie unasked, so by itself it does not show who wants a change.
    if (!isInUrl && !isInHeader && req.method === "POST" && !req.header("origin")) {
      throw new HTTPException(403, { message: "The request does not say which site sent it." });
    }

    if (isInUrl) {
      setCookie(context, cookieName, token, {
        path: base || "/",
        httpOnly: true,
        sameSite: "Strict",
        secure: req.url.startsWith("https:") || req.header("x-forwarded-proto") === "https",
      });
    }

    return next();
  };
}
