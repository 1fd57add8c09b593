import { hash } from "node:crypto";
import { resolve } from "node:path";
import { compileGlob, type GlobPattern } from "../glob-pattern.js";
import type { Surroundings } from "../options.js";
import { pathBelow } from "../paths.js";
import type { Mask } from "../secrets/mask.js";

const STAND_IN_DOMAIN = "email.invalid";
const HASH_CHARS = 8;

/** These follow an `@` in the names of systemd's units and of files. */
const NO_DOMAIN = "service|socket|timer|slice|scope|mount|png|jpe?g|gif|svg|webp|css|m?js|invalid";

/** The account in a URL or in `git@host:path` is no address. */
const EMAIL = new RegExp(
  String.raw`(?<![\p{L}\d._+%-]|://)(?:%[\dA-F]{2})*?([\p{L}\d._+-](?:[\p{L}\d._+-]|%2B){0,63})(?:@|%40)` +
    String.raw`((?:[\p{L}\d-]{1,63}\.){1,8}(?!(?:${NO_DOMAIN})\b)\p{L}{2,24})(?![\p{L}\d]|\.\p{L}|:[a-z]+/)`,
  "gu",
);

const LOG_PATH = /(?:^|\/)logs?\/|[._-]log(?:[.-][\d.-]+)?(?:\.gz)?$|\.(?:out|err)$/;

/** One address always has one stand-in, so that entries can still be counted by who caused them. */
function replaceEmails(text: string): string {
  if (!text.includes("@") && !text.includes("%40")) {
    return text;
  }

  return text.replace(EMAIL, (_, name: string, domain: string) => {
    const address = `${name.replaceAll("%2B", "+")}@${domain}`.toLowerCase();

    return `u0${hash("sha256", address).slice(0, HASH_CHARS)}@${STAND_IN_DOMAIN}`;
  });
}

/** The mask for text from a log: it hides secrets, and email addresses unless that is off. */
export function logMaskOf({ mask, maskEmails = true }: Surroundings): Mask {
  return maskEmails ? { ...mask, apply: (text) => replaceEmails(mask.apply(text)) } : mask;
}

/** Regexes that find the lines to mask, if a search for `pattern` is one for a stand-in. */
export function standInCluesFor(pattern: string): string[] {
  return /u0[\da-f]{8}|email\W+invalid/.test(pattern) ? ["@|%40"] : [];
}

/** A search asks about each file that matches, so the owner's globs are compiled once. */
const compiledGlobs = new WeakMap<readonly string[], Promise<GlobPattern[]>>();

/** One that does not compile names no file, and `logs` says why. */
async function compileGlobs(patterns: readonly string[]): Promise<GlobPattern[]> {
  const results = await Promise.allSettled(patterns.map(compileGlob));

  return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
}

async function isNamedLog(
  path: string,
  { logSources = [], readRoot = "/" }: Surroundings,
): Promise<boolean> {
  const globs = compiledGlobs.get(logSources) ?? compileGlobs(logSources);

  compiledGlobs.set(logSources, globs);

  return (await globs).some(({ base, matches }) => {
    const rest = pathBelow(resolve(readRoot, base), resolve(readRoot, path));

    return rest === "" || (rest !== undefined && matches(rest.split("/")));
  });
}

/** The same surroundings, with the mask that suits this file. */
export async function maskedFor<Given extends Surroundings>(
  path: string,
  surroundings: Given,
): Promise<Given> {
  const isLog = LOG_PATH.test(path) || (await isNamedLog(path, surroundings));

  return isLog ? { ...surroundings, mask: logMaskOf(surroundings) } : surroundings;
}
