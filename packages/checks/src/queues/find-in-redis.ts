import { z } from "zod";
import type { Sources } from "../check.js";
import { askRedis, readInfo } from "../databases/redis-info.js";
import { bullmq } from "./bullmq.js";
import { celery } from "./celery.js";
import { laravel } from "./laravel.js";
import type { Ask, Queue } from "./queue.js";
import { rq } from "./rq.js";
import { sidekiq } from "./sidekiq.js";

const SYSTEMS = [rq, celery, sidekiq, bullmq, laravel];
const PATTERNS = SYSTEMS.flatMap(({ pattern }) => pattern ?? []);

/** One step takes the server a few milliseconds. A larger database is covered over several looks. */
const KEYS_PER_STEP = 5000;
const STEPS_PER_LOOK = 4;
const MAX_KEYS_PER_PAGE = 2000;
const MAX_KEYS_PER_PATTERN = 200;
const MAX_DATABASES = 8;

const scanSchema = z.object({
  cursor: z.string(),
  /** By pattern, the keys that have matched. */
  found: z.record(z.string(), z.array(z.string())),
});

/** By the database's number. */
export const scansSchema = z.record(z.string(), scanSchema);

type Scan = z.output<typeof scanSchema>;
type Scans = z.output<typeof scansSchema>;

async function keepQueueKeys(
  ask: Ask,
  pattern: string,
  keys: readonly string[],
): Promise<string[]> {
  const proofOf = SYSTEMS.find((system) => system.pattern === pattern)?.proofOf;

  // A name with a hidden id in it is a job's or a session's.
  const names = keys
    .filter((key) => key.length < 200 && !/\[masked\]|\s/.test(key))
    .slice(0, MAX_KEYS_PER_PAGE);
  const proofs = proofOf && (await ask(names.map((name) => ["EXISTS", proofOf(name)])));

  return names.filter((_name, index) => proofs?.[index] ?? true);
}

async function continueScan(ask: Ask, scan: Scan = { cursor: "0", found: {} }): Promise<Scan> {
  const found = { ...scan.found };
  let { cursor } = scan;

  for (let step = 0; step === 0 || (step < STEPS_PER_LOOK && cursor !== "0"); step += 1) {
    const pages = await ask<{ cursor: string; names: string[] }[]>(
      PATTERNS.map((pattern) => ["SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_STEP]),
    );

    for (const [index, pattern] of PATTERNS.entries()) {
      const names = await keepQueueKeys(ask, pattern, pages[index]?.names ?? []);

      found[pattern] = [...new Set([...(found[pattern] ?? []), ...names])].slice(
        0,
        MAX_KEYS_PER_PATTERN,
      );
    }

    cursor = pages[0]?.cursor ?? "0";
  }

  return { cursor, found };
}

/** Looks in every database that has keys, since a URL often names the cache's and not the queues'. */
export async function findInRedis(
  sources: Sources,
  name: string,
  before: Scans = {},
): Promise<{ queues: Queue[]; scans: Scans }> {
  const keyspace = await readInfo(sources, name, "keyspace");
  const numbers = Object.keys(keyspace).map((field) => Number(field.replace("db", "")));
  const queues: Queue[] = [];
  const scans: Scans = {};

  for (const db of numbers.slice(0, MAX_DATABASES)) {
    const ask: Ask = (commands) => askRedis(sources, name, commands, db);
    const scan = await continueScan(ask, before[db]);

    for (const system of SYSTEMS) {
      const read = await system.read(ask, scan.found[system.pattern ?? ""] ?? [], sources.now);

      queues.push(...read.map((queue) => ({ ...queue, system, db })));
    }

    scans[db] = scan;
  }

  return { queues, scans };
}
