import { askEach, membersOf, type RedisQueueSystem } from "./queue.js";

export const rq: RedisQueueSystem = {
  title: "RQ",
  whenStalled: "See whether a worker runs and listens to this queue: rq info",
  whenFailing: "Read the worker's log. Once the cause is mended: rq requeue --all --queue NAME",

  async read(ask, _found, now) {
    const [keys = []] = await membersOf(ask, ["rq:queues"]);
    const names = keys.map((key) => key.replace("rq:queue:", ""));

    const rows = await askEach<string, [number, string, number, number]>(ask, names, (name) => [
      ["LLEN", `rq:queue:${name}`],
      ["LINDEX", `rq:queue:${name}`, 0],
      // A job's score is when its worker's hold on it ends.
      ["ZCOUNT", `rq:wip:${name}`, now / 1000, "+inf"],
      ["ZCARD", `rq:failed:${name}`],
    ]);

    return rows.map(([name, waiting, next, active, failed]) => ({
      name,
      waiting,
      next,
      active,
      failed,
    }));
  },
};
