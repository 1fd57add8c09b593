import { z } from "zod";
import { SECOND_MS } from "../util/clock.js";

/** Lua has one kind of table, so an empty one was saved as a list. */
const table = z.record(z.string(), z.unknown()).catch({});

/** What `builtin:health` saved in store format 1, when it was one script. */
const scriptStateSchema = z.object({
  errors: z.record(z.string(), z.number()).catch({}),
  commit: z.string().optional(),
  oom_kills: z.number().optional(),
  commands: table,
  pm2: table.optional(),
  docker: table.optional(),
  systemd: table.optional(),
});

const FRAMEWORKS = ["laravel", "django", "rails", "node"];
const MANAGERS = ["pm2", "docker", "systemd"] as const;

/** Gives each check its part of that state, by the check's id. */
export function splitHealthState(saved: unknown): Record<string, unknown> {
  const state = scriptStateSchema.safeParse(saved).data;

  if (!state) {
    return {};
  }

  const errors = Object.entries(state.errors).map(([key, seconds]) => [key, seconds * SECOND_MS]);
  const managers = MANAGERS.filter((id) => state[id]);

  return {
    logs: { errors: Object.fromEntries(errors) },
    deploys: { commit: state.commit },
    memory: { kills: state.oom_kills },
    ...Object.fromEntries(FRAMEWORKS.map((id) => [id, { answered: Object.keys(state.commands) }])),
    ...Object.fromEntries(managers.map((id) => [id, { inherited: Object.keys(state[id] ?? {}) }])),
  };
}
