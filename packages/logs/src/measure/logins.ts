import { isIP } from "node:net";
import type { Route } from "../group/routes.js";
import type { Line, Request } from "../parse/line.js";

export interface Login {
  outcome: "failed" | "succeeded";
  /** One attempt may be in both an access log and an application's. */
  seenIn: "ssh" | "access" | "application";
  client: string;
  user?: string;
}

const LOGIN = "(?:log ?-?in|sign ?-?in|logon|authentication|auth)";
const FAILED = new RegExp(
  String.raw`\b(?:(?:failed|invalid|unsuccessful|bad) ${LOGIN}|${LOGIN}(?: attempt)?[ _.](?:has )?(?:fail|denied|rejected)|failed to ${LOGIN}|(?:invalid|wrong|incorrect|bad) (?:password|credentials))`,
  "i",
);
const SUCCEEDED = new RegExp(
  String.raw`\b(?:successful ${LOGIN}|${LOGIN}[ _.](?:succe|ok\b)|(?<!not )(?:logged|signed) in\b)`,
  "i",
);

const LOGIN_ROUTE =
  /(?:log[_-]?in|sign[_-]?in|sessions?|auth(?:enticate)?|token|xmlrpc)(?:\.php)?$|\/login\//i;
/** These show the form again, with a 200, when the password is wrong. */
const FORM_ROUTE = /wp-login\.php$|(?:admin|accounts)\/login$/;

const NAMED_CLIENT = /.*(?:\bfrom|ip|client|addr(?:ess)?|rhost)["=: ]+([\da-f.:]{3,45})/i;
const ANY_ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b/;
const USER = /\b(?:user(?:name)?["=: ]+|for (?!user|invalid user))['"]?([\w.@+-]{1,60})/i;

/** The bare address, or nothing for text that is none. */
function addressOf(text = ""): string | undefined {
  const address = text.replace(/^::ffff:|^\[|\](?::\d+)?$|(?<=\.\d+)(?::\d*|\.)$/g, "");

  return isIP(address) ? address : undefined;
}

/** sshd writes several lines for one attempt, of which only one counts. */
export function loginOutcomeOf({ source, message }: Line): Login["outcome"] | undefined {
  const isSsh = source.startsWith("sshd");

  if ((isSsh ? /^Failed (?:password|keyboard)/ : FAILED).test(message)) {
    return "failed";
  }

  return (isSsh ? /^Accepted / : SUCCEEDED).test(message) ? "succeeded" : undefined;
}

/** The last address that is named counts, since a user's name comes before it and may hold one. */
export function loginInText(
  outcome: Login["outcome"],
  { source }: Line,
  text: string,
): Login | undefined {
  const client = addressOf(NAMED_CLIENT.exec(text)?.[1]) ?? addressOf(ANY_ADDRESS.exec(text)?.[0]);
  const seenIn = source.startsWith("sshd") ? "ssh" : "application";

  return client ? { outcome, seenIn, client, user: USER.exec(text)?.[1] } : undefined;
}

function outcomeOfStatus(status: number, { path }: Route): Login["outcome"] | undefined {
  if (status === 401 || status === 403 || status === 422) {
    return "failed";
  }

  if (status === 302 || status === 303) {
    return "succeeded";
  }

  if (status >= 300) {
    return undefined;
  }

  return FORM_ROUTE.test(path) ? "failed" : "succeeded";
}

export function loginInRequest(request: Request, route: Route): Login | undefined {
  const isLogin = request.method === "POST" && LOGIN_ROUTE.test(route.path);
  const outcome = isLogin ? outcomeOfStatus(request.status, route) : undefined;
  const client = outcome && addressOf(request.client);

  return outcome && client ? { outcome, seenIn: "access", client } : undefined;
}
