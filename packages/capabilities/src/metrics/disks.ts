import { stat, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { percent } from "./percent.js";

export interface Disk {
  mount: string;
  total_bytes: number;
  free_bytes: number;
  used_percent: number;
  /** 0 where the file system has no fixed number of inodes. */
  inodes_used_percent: number;
}

/** Counts as `df` does: blocks kept for root are neither used nor free. */
async function measure(mount: string): Promise<Disk> {
  const { bsize, blocks, bfree, bavail, files, ffree } = await statfs(mount);

  return {
    mount,
    total_bytes: blocks * bsize,
    free_bytes: bavail * bsize,
    used_percent: percent(blocks - bfree, blocks - bfree + bavail),
    inodes_used_percent: percent(files - ffree, files),
  };
}

async function mountOf(path: string): Promise<string> {
  const parent = dirname(path);
  const [own, above] = await Promise.all([stat(path), stat(parent)]);

  return parent === path || own.dev !== above.dev ? path : mountOf(parent);
}

/** The disk that holds a folder. */
export async function readDiskOf(realPath: string): Promise<Disk> {
  return measure(await mountOf(realPath));
}

/** Every writable disk, once. A read-only image is always full, and that is no fault. */
export async function readDisks(): Promise<Disk[]> {
  const { fsSize } = await import("systeminformation");
  const writable = (await fsSize()).filter(({ rw }) => rw !== false);
  const distinct = writable.filter(
    ({ fs }, index) => writable.findIndex((other) => other.fs === fs) === index,
  );
  const measured = await Promise.allSettled(distinct.map(({ mount }) => measure(mount)));

  return measured.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}
