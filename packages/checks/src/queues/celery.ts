import { askEach, MAX_QUEUES, membersOf, type RedisQueueSystem, sum } from "./queue.js";

/** Kombu puts this between the parts of a binding, and before a queue's priority. */
const SEPARATOR = "\x06\x16";
const PRIORITIES = ["", ...[3, 6, 9].map((step) => `${SEPARATOR}${step}`)];

const BINDING = "_kombu.binding.";

/** Celery's own events, commands and replies. */
const INTERNAL = /celeryev|pidbox/;

export const celery: RedisQueueSystem = {
  title: "Celery",
  whenStalled:
    "See whether a worker runs and listens to this queue: celery -A APP inspect active_queues",
  pattern: `*${BINDING}*`,

  async read(ask, found) {
    const sets = [...new Set([`${BINDING}celery`, ...found])]
      .filter((set) => !INTERNAL.test(set))
      .slice(0, MAX_QUEUES);
    const bindings = await membersOf(ask, sets);

    const lists = sets.flatMap((set, index) => {
      const prefix = set.slice(0, set.indexOf(BINDING));

      return (bindings[index] ?? []).map(
        (binding) => [prefix, prefix + binding.split(SEPARATOR).at(-1)] as const,
      );
    });
    const prefixes = new Map(lists.map(([prefix, name]) => [name, prefix]));

    const rows = await askEach<string, unknown[]>(ask, [...prefixes.keys()], (name) => [
      ["HLEN", `${prefixes.get(name)}unacked`],
      ...PRIORITIES.map((priority) => ["LLEN", name + priority]),
      ...PRIORITIES.map((priority) => ["LINDEX", name + priority, -1]),
    ]);

    return rows.map(([name, active, ...replies]) => ({
      name,
      waiting: sum(replies.slice(0, PRIORITIES.length)),
      next: replies.slice(PRIORITIES.length).join(),
      active: Number(active),
    }));
  },
};
