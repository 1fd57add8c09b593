import type { Severity, Sighting } from "../sighting.js";
import { quoted } from "../text.js";
import {
  defineFramework,
  MIGRATION_KEYS,
  pendingBy,
  type Reading,
  sightSetting,
} from "./framework.js";
import type { Answer } from "./status-commands.js";

/** What each driver does to an application in production. */
const UNFIT_DRIVERS: readonly [kind: string, driver: string, Severity, effect: string][] = [
  ["Queue", "sync", "minor", "Jobs run inside web requests."],
  ["Queue", "null", "major", "Every job is thrown away."],
  ["Cache", "array", "minor", "The cache, its locks and rate limits last for one request."],
  ["Cache", "null", "minor", "Nothing is cached, and locks and rate limits do not hold."],
  ["Session", "array", "major", "Nobody stays logged in."],
];

/** A heading has dots and no value, and so has a driver that is null. Only the place tells them apart. */
function factsIn(output: string): Record<string, string | undefined> {
  const facts: Record<string, string> = {};
  let isInDrivers = false;

  for (const line of output.split("\n")) {
    const [, label, value] = /^\s*([A-Za-z][A-Za-z ]*) \.{2,} *(\S*)/.exec(line) ?? [];

    if (label && (value || isInDrivers)) {
      facts[label] = value?.toLowerCase() || "null";
    }

    isInDrivers = label === "Drivers" || (isInDrivers && label !== undefined);
  }

  return facts;
}

function judgeProduction(facts: ReturnType<typeof factsIn>): Sighting[] {
  const drivers = UNFIT_DRIVERS.filter(([kind, driver]) => facts[kind] === driver).map(
    ([kind, driver, severity, effect]) =>
      sightSetting(
        `app:${kind.toLowerCase()}`,
        severity,
        `${kind} driver is ${driver} in production`,
        effect,
      ),
  );

  const debug = sightSetting(
    "app:debug",
    "major",
    "Debug mode is on in production",
    "Error pages show code and secrets. Set APP_DEBUG=false.",
  );

  return facts["Debug Mode"] === "enabled" ? [debug, ...drivers] : drivers;
}

function readAbout({ code, output }: Answer): Reading | undefined {
  const facts = factsIn(output);
  const { Environment: environment } = facts;

  // The owner's own `about` has no stand-in on a Laravel before 9.21.
  if (output.includes('Command "about" is not defined')) {
    return { summary: "this Laravel has no such command" };
  }

  if (code !== 0 || !environment) {
    return undefined;
  }

  const sightings = ["production", "prod"].includes(environment) ? judgeProduction(facts) : [];

  if (facts["Application Key"] === "missing") {
    const detail = "Without APP_KEY, sessions and encryption fail.";

    sightings.push(sightSetting("app:key", "major", "The application key is missing", detail));
  }

  if (facts["Maintenance Mode"] === "enabled") {
    const title = "The application is in maintenance mode";

    sightings.push(sightSetting("app:maintenance", "minor", title, "To end it: php artisan up"));
  }

  const drivers = ["Queue", "Cache", "Broadcasting"].flatMap((kind) =>
    facts[kind] ? `${kind.toLowerCase()} ${facts[kind]}` : [],
  );

  return { sightings, summary: quoted([environment, ...drivers].join(", ")) };
}

function readMigrations(answer: Answer): Reading | undefined {
  const remedy = "php artisan migrate";

  if (answer.output.includes("Migration table not found")) {
    const title = "No migration has ever been applied";

    return {
      sightings: [sightSetting("migrations", "minor", title, `To apply: ${remedy}`)],
      summary: "no migration table",
    };
  }

  // Laravel 8 and earlier print a table.
  const pattern = answer.output.includes("| Ran?")
    ? /^\| No\s+\| (\S+)/
    : /^\s*(\S+) .*Pending\s*$/;

  return pendingBy(pattern, remedy)(answer);
}

export const laravelCheck = defineFramework({
  id: "laravel",
  declaration: {
    title: "Laravel",
    needs:
      "It applies where there is an `artisan` file, and needs `php`. Before Laravel 9.21, it reads the settings from the cached configuration or `.env`. It runs `db:show` only where `migrate:status` is absent.",
    raises: {
      "app:key": "The application key is missing. This is major.",
      "app:debug": "Debug mode is on in production. This is major.",
      "app:maintenance": "The application is in maintenance mode. This is minor.",
      "app:queue": "In production, the queue driver is `sync` (minor) or `null` (major).",
      "app:cache": "In production, the cache driver is `array` or `null`. This is minor.",
      "app:session": "In production, the session driver is `array`. This is major.",
    },
  },
  judged: [
    { name: "about", keys: ["app:*"], read: readAbout },
    { name: "migrate:status", keys: MIGRATION_KEYS, read: readMigrations },
    {
      name: "db:show",
      keys: [],
      // It needs PHP extensions that an application can do without, and Laravel logs each failure.
      standsInFor: "migrate:status",
      isOptional: true,
      read: ({ code }) => (code === 0 ? { summary: "the database answers" } : undefined),
    },
  ],
});
