import { z } from "zod";
import { type CheckContext, defineCheck, type Gap, type Look } from "../check.js";
import { MAKE_REDIS_ACCOUNT } from "../databases/redis-info.js";
import { failureOf } from "../databases/server.js";
import { counted, quoted } from "../text.js";
import { findInRedis, scansSchema } from "./find-in-redis.js";
import { advance, judgeQueue, pastSchema } from "./judge-queue.js";
import { readLaravelTables } from "./laravel.js";
import { type Queue, sum } from "./queue.js";

const stateSchema = z.object({
  pasts: z.record(z.string(), pastSchema),
  scans: scansSchema.optional(),
});

type State = z.output<typeof stateSchema>;

function judgeAll(
  { now, state }: CheckContext<State>,
  server: string,
  queues: readonly Queue[],
): Look<State> {
  const judged = queues.map((queue) => {
    const { system, db, name } = queue;
    const id = `${server}${db ? `/${db}` : ""}:${system.title.toLowerCase()}:${name}`;
    const isBusy = queues.some((other) => other.system === system && other.active > 0);
    const past = advance(queue, isBusy, now, state?.pasts[id]);

    return { id, past, ...judgeQueue(id, queue, past, now) };
  });

  const waiting = counted(sum(queues.map((queue) => queue.waiting)), "job waits", "jobs wait");

  return {
    sightings: judged.flatMap(({ sightings }) => sightings),
    samples: judged.flatMap(({ samples }) => samples),
    summary: queues.length > 0 ? `Queues in ${quoted(server)}: ${waiting}` : undefined,
    state: { pasts: Object.fromEntries(judged.map(({ id, past }) => [id, past])) },
  };
}

function gapOf(server: string, error: unknown): Gap {
  const reason = failureOf(error);
  const gap = { subject: `the queues in ${server}`, reason, hides: ["*"] };

  if (reason.startsWith("NOPERM")) {
    return { ...gap, kind: "denied", remedy: MAKE_REDIS_ACCOUNT };
  }

  // Whatever else is wrong with a server, its own check says so.
  return /(permission|command) denied/.test(reason)
    ? {
        ...gap,
        kind: "denied",
        remedy: "Run: GRANT SELECT ON jobs TO watch; GRANT SELECT ON failed_jobs TO watch;",
      }
    : { ...gap, kind: "skipped" };
}

export const queuesCheck = defineCheck({
  id: "queues",
  declaration: {
    title: "Queues",
    needs:
      "It finds the queues of RQ, Celery, Sidekiq, BullMQ and Laravel in each server in `redis`, and Laravel's tables in each of `databases`.",
    raises: {
      "queue:backlog:*":
        "No waiting job was taken for 4 minutes, or for 30 while workers hold other jobs. Or the backlog has climbed for 15 minutes, by 50 jobs or more, which is major after an hour.",
      "queue:failed:*":
        "10 more jobs have failed within an hour. At 100 it is major. Celery keeps no list of them.",
    },
  },
  state: stateSchema,

  targets: ({ settings, has }) => [
    ...(has("redis") ? settings.redis : []).map((name) => `redis:${name}`),
    ...(has("sql") ? Object.keys(settings.databases) : []).map((name) => `sql:${name}`),
  ],

  async look(context) {
    const server = context.target.replace(/^\w+:/, "");

    try {
      if (context.target.startsWith("sql:")) {
        return judgeAll(context, server, await readLaravelTables(context, server));
      }

      const { queues, scans } = await findInRedis(context, server, context.state?.scans);
      const look = judgeAll(context, server, queues);

      return { ...look, state: { pasts: {}, ...look.state, scans } };
    } catch (error) {
      return { gaps: [gapOf(server, error)] };
    }
  },
});
