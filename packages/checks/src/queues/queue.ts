import type { Command } from "../databases/redis-info.js";

/** One queue at one moment. */
export interface Queue {
  system: QueueSystem;
  /** As its owner knows it. */
  name: string;
  /** The number of its Redis database. */
  db?: number;
  waiting: number;
  /** Stands for the job that is next. While it stays the same, none was taken. */
  next: string;
  /** Jobs that workers hold. */
  active: number;
  /** Absent where the system keeps no failed jobs. */
  failed?: number;
  /** Of those, the last hour's. A list that is trimmed to a length shows no growth. */
  failedLately?: number;
  /** Where several queues share their failed jobs, the one that has the most. */
  failingMost?: string;
  isPaused?: boolean;
  /** It only stands for the failed jobs that several queues share. */
  isFailedList?: boolean;
}

export interface QueueSystem {
  /** `RQ`. */
  title: string;
  /** The first step when nothing is taken. */
  whenStalled: string;
  whenFailing?: string;
}

/** Runs commands on one database of one Redis. */
export type Ask = <Replies extends unknown[]>(commands: readonly Command[]) => Promise<Replies>;

export interface RedisQueueSystem extends QueueSystem {
  /** For a system that keeps no list of its queues: the keys that give one away. */
  pattern?: string;
  /** Where other programs have such keys too: the key that lies beside it only for a queue. */
  proofOf?(key: string): string;
  /** Takes the keys that have ever matched `pattern`. */
  read(ask: Ask, found: readonly string[], now: number): Promise<Omit<Queue, "system">[]>;
}

export const MAX_QUEUES = 50;

/** Asks the same of each item, in one call. */
export async function askEach<Item, Replies extends unknown[]>(
  ask: Ask,
  items: readonly Item[],
  commandsFor: (item: Item) => Command[],
): Promise<[Item, ...Replies][]> {
  const batches = items.slice(0, MAX_QUEUES).map((item) => ({ item, commands: commandsFor(item) }));
  const replies = await ask(batches.flatMap(({ commands }) => commands));

  return batches.map(({ item, commands }) => [
    item,
    ...(replies.splice(0, commands.length) as Replies),
  ]);
}

/** In a fixed order, so that the same ones are kept when there are too many. */
export async function membersOf(ask: Ask, sets: readonly string[]): Promise<string[][]> {
  const replies = await ask<(string[] | false)[]>(sets.map((set) => ["SRANDMEMBER", set, 999]));

  return replies.map((members) => (members || []).sort());
}

export function sum(counts: readonly unknown[]): number {
  return counts.reduce<number>((total, count) => total + Number(count), 0);
}
