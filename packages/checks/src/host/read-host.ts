import type { Gap, Sources } from "../check.js";
import type { Sighting } from "../sighting.js";

export const GIGABYTE = 1024 ** 3;

export interface Disk {
  mount: string;
  total_bytes: number;
  free_bytes: number;
  used_percent: number;
  inodes_used_percent: number;
}

interface Process {
  pid: number;
  name: string;
  cpu_percent: number;
  memory_bytes: number;
}

/** What `system_metrics` gives. A part that could not be read is named in `unavailable`. */
export interface Host {
  cpu: { cores: number; load5: number; load15: number };
  disk?: Disk;
  disks?: Disk[];
  memory?: { used_percent: number };
  container?: { memory_used_percent?: number; oom_kills?: number };
  processes?: Process[];
  unavailable: string[];
}

/** For `shared`. */
export function readHost({ call }: Sources): Promise<Host> {
  return call("system_metrics");
}

/** A gap for that part of the host's figures, if it could not be read. */
export function gapIn(host: Host, part: keyof Host, gap: Omit<Gap, "reason">): Gap[] {
  return host.unavailable
    .filter((note) => note.startsWith(`${part}: `))
    .map((note) => ({ ...gap, reason: note.slice(part.length + 2) }));
}

export function heaviestProcesses(host: Host, measure: "memory_bytes" | "cpu_percent"): string {
  return (host.processes ?? [])
    .toSorted((left, right) => right[measure] - left[measure])
    .map(
      ({ name, pid, memory_bytes, cpu_percent }) =>
        `${name} (pid ${pid}): ${(memory_bytes / GIGABYTE).toFixed(1)} GB, ${cpu_percent.toFixed(0)}% CPU`,
    )
    .join("\n");
}

/** Minor from the threshold, and major halfway from there to full. `key` also names the series. */
export function sightIfFull(
  percent: number,
  threshold: number,
  { key, title, detail }: Pick<Sighting, "key" | "title" | "detail">,
): Sighting[] {
  if (percent < threshold) {
    return [];
  }

  const isMajor = percent >= (threshold + 100) / 2;

  return [
    {
      key,
      severity: isMajor ? "major" : "minor",
      title: `${title}: ${percent.toFixed(0)}% used`,
      detail,
      // A resource that has room left has caused nothing yet.
      facts: { cause: isMajor ? "resource_exhausted" : "separate", kind: "state", series: key },
    },
  ];
}
