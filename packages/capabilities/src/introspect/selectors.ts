import type { Stack } from "./stacks/stack.js";

/**
 * By stack, the variables that choose its settings, its packages, its database or its daemon.
 * Laravel and Prisma read `.env` themselves. Django and Rails would fall back to another database.
 */
const SELECTORS: Record<Stack, readonly string[]> = {
  laravel: ["APP_ENV", "PHPRC", "PHP_INI_SCAN_DIR"],
  django: [
    ...["DJANGO_SETTINGS_MODULE", "DJANGO_CONFIGURATION", "DJANGO_ENV"],
    ...["DJANGO_READ_DOT_ENV_FILE", "PYTHONPATH", "VIRTUAL_ENV", "DATABASE_URL"],
  ],
  rails: [
    ...[
      "RAILS_ENV",
      "RACK_ENV",
      "GEM_HOME",
      "GEM_PATH",
      "RBENV_ROOT",
      "RBENV_VERSION",
      "DATABASE_URL",
    ],
    ...[
      "BUNDLE_GEMFILE",
      "BUNDLE_PATH",
      "BUNDLE_WITHOUT",
      "BUNDLE_DEPLOYMENT",
      "BUNDLE_APP_CONFIG",
    ],
  ],
  node: ["NODE_ENV", "PM2_HOME"],
  docker: [
    ...["DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"],
    ...["COMPOSE_FILE", "COMPOSE_PROJECT_NAME", "COMPOSE_PROFILES"],
  ],
};

export const APPLICATION_STACKS: readonly Stack[] = ["laravel", "django", "rails", "node"];

export function selectorsOf(
  stacks: readonly Stack[],
  variables: Readonly<Record<string, string>> = {},
): Record<string, string> {
  const names = stacks.flatMap((stack) => SELECTORS[stack]);

  return Object.fromEntries(
    Object.entries(variables).filter(([name, value]) => value && names.includes(name)),
  );
}
