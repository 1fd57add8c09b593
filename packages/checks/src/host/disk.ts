import { defineCheck } from "../check.js";
import type { Sample } from "../series.js";
import type { Sighting } from "../sighting.js";
import { listed, quoted } from "../text.js";
import { type Disk, GIGABYTE, gapIn, type Host, readHost, sightIfFull } from "./read-host.js";

/** Figures that are read a moment apart differ by what was written in between. */
const SAME_DISK_BYTES = 64 * 1024 ** 2;

/** A container shows one disk under several mounts, with the same figures for each. */
function isSameDisk(left: Disk, right: Disk): boolean {
  return (
    left.mount === right.mount ||
    (left.total_bytes === right.total_bytes &&
      Math.abs(left.free_bytes - right.free_bytes) <= SAME_DISK_BYTES &&
      Math.abs(left.used_percent - right.used_percent) < 0.2 &&
      Math.abs(left.inodes_used_percent - right.inodes_used_percent) < 0.2)
  );
}

/** Each disk once, the application's first. */
export function disksOf({ disk, disks = [] }: Host): Disk[] {
  const all = disk ? [disk, ...disks] : disks;

  return all.filter((one, index) => all.findIndex((other) => isSameDisk(one, other)) === index);
}

function judge(disk: Disk, threshold: number): Sighting[] {
  const { mount } = disk;

  return [
    ...sightIfFull(disk.used_percent, threshold, {
      key: `disk:${mount}`,
      title: `Disk space on ${mount}`,
      detail: `${(disk.free_bytes / GIGABYTE).toFixed(1)} GB are free. To see what fills it: du -xh -d2 ${mount} | sort -h`,
    }),
    ...sightIfFull(disk.inodes_used_percent, threshold, {
      key: `inodes:${mount}`,
      title: `Inodes on ${mount}`,
      detail: `With none left, no file can be made. To see who has them: du -x --inodes -d3 ${mount} | sort -n`,
    }),
  ];
}

function samplesOf({ mount, used_percent, inodes_used_percent }: Disk): Sample[] {
  return [
    { name: `disk:${mount}`, value: used_percent, unit: "percent" },
    { name: `inodes:${mount}`, value: inodes_used_percent, unit: "percent" },
  ];
}

function describe({ mount, used_percent, inodes_used_percent }: Disk): string {
  return `${quoted(mount)} ${used_percent.toFixed(0)}% (inodes ${inodes_used_percent.toFixed(0)}%)`;
}

export const diskCheck = defineCheck({
  id: "disk",
  declaration: {
    title: "Disks",
    needs: "It needs nothing, and looks at every writable disk.",
    raises: {
      "disk:*": "A disk's use is past `disk_percent`. Halfway from there to full, it is major.",
      "inodes:*": "A disk's inodes are used up, by the same rule.",
    },
  },

  async look({ shared, settings }) {
    const host = await shared(readHost);
    const disks = disksOf(host);

    return {
      sightings: disks.flatMap((disk) => judge(disk, settings.diskPercent)),
      samples: disks.flatMap(samplesOf),
      gaps: [
        ...gapIn(host, "disk", { kind: "failed", subject: "The application's disk" }),
        ...gapIn(host, "disks", { kind: "skipped", subject: "Other disks", hides: ["*"] }),
      ],
      summary: disks.length > 0 ? `Disk: ${listed(disks.map(describe), 4)}` : undefined,
    };
  },
});
