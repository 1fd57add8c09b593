import { existsSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { CapabilityError } from "../capability-error.js";
import type { CapabilityOptions } from "../options.js";
import { pathBelow } from "../paths.js";
import { isDeniedPath } from "../secrets/denylist.js";

const MAX_PATH_LENGTH = 1024;
const MAX_PATH_DEPTH = 32;

/** What runs with the repository's credentials, or decides what is installed. At any depth. */
const BLOCKED_NAMES = [
  /^\.(github|circleci|buildkite|gitea|forgejo|husky|gitmodules)$/,
  /^(\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml$/,
  /^(jenkinsfile|codeowners|deploy)$/,
  /^(docker|container)file([.-]|$)|\.dockerfile$/,
  /^docker-compose|^compose(\..+)?\.ya?ml$/,
  /\.lockb?$|^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$/,
];

/** The file that a path may turn into on someone's checkout, whatever their file system. */
function fold(path: string): string {
  return decodePercents(path)
    .normalize("NFKC")
    .toLowerCase()
    .split(/[/\\]/)
    .map((segment) =>
      segment
        .replace(/:.*/, "")
        .replace(/[. ]+$/, "")
        .trim(),
    )
    .filter(Boolean)
    .join("/");
}

function findCheckout(dir: string): string | undefined {
  if (existsSync(join(dir, ".git"))) {
    return dir;
  }

  return dir === dirname(dir) ? undefined : findCheckout(dirname(dir));
}

/**
 * The repository may start at the application's folder or at the checkout around it. A path
 * that lies in neither is protected by its name, at the top of the repository.
 */
function protectedInRepository(options: CapabilityOptions): string[] {
  const { readRoot, hiddenPaths = [], protectedPaths = [] } = options;
  const roots = readRoot ? [readRoot, findCheckout(readRoot) ?? readRoot] : [];

  return [...hiddenPaths, ...protectedPaths].flatMap((path) => {
    const places = roots.flatMap((root) => pathBelow(root, path) || []);

    return (places.length > 0 ? places : [basename(path)]).map(fold);
  });
}

/** Gives the path as git spells it, or refuses it. */
export function checkRepositoryPath(given: string, options: CapabilityOptions): string {
  if (given.length > MAX_PATH_LENGTH || /[\p{Cc}\p{Cf}\p{Cs}]/u.test(given)) {
    throw new CapabilityError(
      "bad_argument",
      `a path must be ${MAX_PATH_LENGTH} characters at most, none of them invisible.`,
    );
  }

  const path = posix.normalize(given.replaceAll("\\", "/"));
  const folded = fold(path);
  const segments = folded.split("/");

  // `GITHUB~1` is how Windows may abbreviate `.github`.
  const isBlocked =
    isDeniedPath(folded) ||
    segments.some((name) => /~\d/.test(name) || BLOCKED_NAMES.some((rule) => rule.test(name))) ||
    protectedInRepository(options).some((dir) => pathBelow(dir, folded) !== undefined);

  if (isBlocked) {
    throw new CapabilityError(
      "denied",
      `${path} is blocked: a pull request may not touch CI, deployment, lock, secret or agent files. Describe the change in the report instead.`,
    );
  }

  if (
    /^\/|\/$|^\.$|(^|[/\\])\.\.([/\\]|$)/.test(given) ||
    path === "." ||
    segments.length > MAX_PATH_DEPTH
  ) {
    throw new CapabilityError(
      "bad_argument",
      `${given} is not a file's path. Give it from the repository's root, without "..", like src/app.js.`,
    );
  }

  return path;
}
