import { askEach, membersOf, type RedisQueueSystem, sum } from "./queue.js";

export const sidekiq: RedisQueueSystem = {
  title: "Sidekiq",
  whenStalled: "See whether Sidekiq runs and lists this queue: bundle exec sidekiqmon",
  whenFailing: "Their errors are under Retries and Dead in Sidekiq's web page, and in its log.",

  async read(ask) {
    const [names = [], processes = []] = await membersOf(ask, ["queues", "processes"]);

    if (names.length === 0) {
      return [];
    }

    // A process's work expires a minute after its last heartbeat.
    const [retrying, dead, ...busy] = await ask<number[]>([
      ["ZCARD", "retry"],
      ["ZCARD", "dead"],
      ...processes.map((identity) => ["HLEN", `${identity}:work`]),
    ]);

    const rows = await askEach<string, [number, string]>(ask, names, (name) => [
      ["LLEN", `queue:${name}`],
      ["LINDEX", `queue:${name}`, -1],
    ]);

    return [
      ...rows.map(([name, waiting, next]) => ({ name, waiting, next, active: sum(busy) })),
      // Failed jobs of all queues lie together.
      {
        name: "retry and dead",
        waiting: 0,
        next: "",
        active: 0,
        failed: sum([retrying, dead]),
        isFailedList: true,
      },
    ];
  },
};
