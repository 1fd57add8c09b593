import { type Capability, createCapabilities } from "@watch/capabilities";

const GIGABYTE = 1024 ** 3;

const METRICS = {
  cpu: { cores: 4, load1: 0.4, load5: 0.5, load15: 0.4 },
  memory: { total_bytes: 8 * GIGABYTE, used_percent: 41 },
  disk: {
    mount: "/",
    total_bytes: 80 * GIGABYTE,
    free_bytes: 52 * GIGABYTE,
    used_percent: 35,
    inodes_used_percent: 6,
  },
  unavailable: [],
};

/** `system_metrics` for a host at ease: a local model loads the real one, which is no incident. */
export function calmHost(readRoot: string): Capability[] {
  return createCapabilities({ readRoot })
    .filter(({ name }) => name === "system_metrics")
    .map((capability) => ({ ...capability, handler: () => METRICS }));
}
