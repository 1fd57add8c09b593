import {
  defineFramework,
  MIGRATION_KEYS,
  pendingBy,
  type Reading,
  sightSetting,
} from "./framework.js";
import type { Answer } from "./status-commands.js";

/** By Django's code for each. It does not say whether it is in production, so these stay minor. */
const WARNINGS = {
  "security.W018": sightSetting(
    "app:debug",
    "minor",
    "Django's DEBUG is on",
    "In production, error pages would show code and settings.",
  ),
  "security.W009": sightSetting(
    "app:key",
    "minor",
    "Django's SECRET_KEY is weak",
    "Set a random one of 50 characters or more.",
  ),
};

function readCheck({ code, output }: Answer): Reading | undefined {
  const sightings = Object.entries(WARNINGS).flatMap(([id, sighting]) =>
    output.includes(id) ? [sighting] : [],
  );

  return code === 0 ? { sightings, summary: "no errors" } : undefined;
}

export const djangoCheck = defineFramework({
  id: "django",
  declaration: {
    title: "Django",
    needs: "It applies where there is a `manage.py`, and uses `.venv`, `venv` or else `python3`.",
    raises: {
      "app:debug": "`DEBUG` is on. This is minor.",
      "app:key": "`SECRET_KEY` is weak. This is minor.",
    },
  },
  judged: [
    { name: "django:check", keys: ["app:*"], read: readCheck },
    {
      name: "django:migrations",
      keys: MIGRATION_KEYS,
      read: pendingBy(/^\[ \]\s+(\S+)/, "python manage.py migrate"),
    },
  ],
});
