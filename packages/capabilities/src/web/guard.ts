import { isIPv6 } from "node:net";
import { CapabilityError } from "../capability-error.js";
import type { FetchOptions } from "../options.js";
import type { Mask } from "../secrets/mask.js";
import { isPublicAddress } from "./public-address.js";

const MAX_URL_LENGTH = 8192;

const DEFAULT_PORTS: Readonly<Record<string, string>> = { "http:": "80", "https:": "443" };

function portOf(url: URL): string | undefined {
  return url.port || DEFAULT_PORTS[url.protocol];
}

/** An entry is `host`, `host:port` or `*.domain`. A pasted URL stands for its host and port. */
function matchesEntry(entry: string, url: URL): boolean {
  const text = isIPv6(entry) ? `[${entry}]` : entry.trim();
  const hasScheme = text.includes("://");
  const listed = URL.parse(hasScheme ? text : `http://${text}`);

  if (!listed) {
    throw new CapabilityError(
      "failed",
      `the fetch settings list "${entry}", which is not a host or host:port. The owner has to correct it.`,
    );
  }

  const listedName = listed.hostname.replace(/\.$/, "");
  const name = url.hostname.replace(/\.$/, "");
  const namesPort = hasScheme || /:\d+\/?$/.test(text);

  if (namesPort && portOf(listed) !== portOf(url)) {
    return false;
  }

  return listedName.startsWith("*.") ? name.endsWith(listedName.slice(1)) : name === listedName;
}

/** Everything that can be checked before a name is looked up, since a lookup carries data out too. */
export function checkUrl(text: string, mask: Mask, { onlyHosts, namedHosts }: FetchOptions): URL {
  if (text.length > MAX_URL_LENGTH) {
    throw new CapabilityError("too_large", `a URL may have ${MAX_URL_LENGTH} characters at most.`);
  }

  const url = URL.parse(text);

  if (mask.holdsKnownSecret(text) || mask.holdsKnownSecret(url?.href ?? "")) {
    throw new CapabilityError("denied", "the URL holds a secret. Leave the secret out.");
  }

  if (!url || !DEFAULT_PORTS[url.protocol]) {
    throw new CapabilityError("bad_argument", "give a whole URL that starts http:// or https://.");
  }

  if (url.username || url.password) {
    throw new CapabilityError("denied", "the URL holds a user name or password. Leave them out.");
  }

  if (onlyHosts && !onlyHosts.some((entry) => entry === "*" || matchesEntry(entry, url))) {
    throw new CapabilityError(
      "denied",
      `${url.host} is not in fetch.only_hosts. Use only: ${onlyHosts.join(", ") || "(none)"}.`,
    );
  }

  const named = onlyHosts ? undefined : namedHosts?.();

  if (named && !named.some((entry) => matchesEntry(entry, url))) {
    throw new CapabilityError(
      "denied",
      `${url.host} is closed: this run holds private data, so it reaches only hosts that the owner wrote (${named.join(", ") || "none"}). The owner can name it in the task or in fetch.only_hosts.`,
      "Do not retry.",
    );
  }

  return url;
}

/** One private answer among public ones is enough to refuse: the connection might take it. */
export function checkAddresses(
  url: URL,
  addresses: readonly string[],
  { allowHosts = [] }: FetchOptions,
): void {
  if (addresses.every(isPublicAddress) || allowHosts.some((entry) => matchesEntry(entry, url))) {
    return;
  }

  throw new CapabilityError(
    "denied",
    `${url.host} is a private or reserved address. Only the owner can open it, in fetch.allow_hosts.`,
    "Do not retry.",
  );
}
