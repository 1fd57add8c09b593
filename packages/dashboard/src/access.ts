import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { HTTPException } from "hono/http-exception";
import { hostOf } from "./guards.js";

/** What a request that was let in may know. */
export interface Access {
  /** For its page's addresses to carry. A caller that sends the token in a header needs none. */
  session?: string;
}

function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function matches(secret: string, given = ""): boolean {
  return timingSafeEqual(sha256(given), sha256(secret));
}

/** Undefined for a request that has not been let in. */
export function accessOf(context: Context): Access | undefined {
  return context.get("access");
}

/**
 * A browser sends a cookie to every port of a host, and an address shows on a shared screen. So a
 * browser trades the token for two secrets, one in each place, and neither is enough by itself.
 */
export function requireToken(token: string, base: string): MiddlewareHandler {
  const derive = (use: string): string =>
    createHmac("sha256", token).update(use).digest("hex").slice(0, 32);
  const [cookie, session] = [derive("cookie"), derive("session")];

  return (context, next) => {
    const { req } = context;

    // Two dashboards on one host need two names.
    const cookieName = `watch_${/:(\d+)$/.exec(hostOf(context))?.[1] ?? "session"}`;
    const bearer = /^bearer +(\S+)$/i.exec(req.header("authorization") ?? "")?.[1];
    const isInUrl = matches(token, req.query("token"));
    const hasToken = isInUrl || matches(token, bearer);
    const hasSession =
      matches(cookie, getCookie(context, cookieName)) && matches(session, req.query("session"));

    if (!hasToken && !hasSession) {
      context.header("WWW-Authenticate", "Bearer");

      throw new HTTPException(401, {
        message: "Open the whole address that `watchd ui` printed. It changes at every start.",
      });
    }

    // Another site that had seen the address could otherwise borrow the cookie.
    if (!hasToken && req.method === "POST" && !req.header("origin")) {
      throw new HTTPException(403, { message: "The request does not say which site sent it." });
    }

    if (isInUrl) {
      setCookie(context, cookieName, cookie, {
        path: base || "/",
        httpOnly: true,
        sameSite: "Strict",
        secure: req.url.startsWith("https:") || req.header("x-forwarded-proto") === "https",
      });
    }

    context.set("access", {
      session: isInUrl || hasSession ? session : undefined,
    } satisfies Access);

    return next();
  };
}
