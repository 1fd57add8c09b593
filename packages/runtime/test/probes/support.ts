import { chmodSync } from "node:fs";
import { defineCapability } from "@watch/capabilities";
import { type Files, scratchDir, writeFiles } from "@watch/testing/scratch";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { createWatch } from "../../src/index.js";

/** A watch with one agent, `probe`, whose findings resolve at the first clean look. */
export async function watchProbe(frontmatter: string, files: Files = {}, options = {}) {
  const dir = options.dir ?? scratchDir();

  writeFiles(dir, { "agents/probe.md": `---\nresolve_after: 0\n${frontmatter}\n---\n`, ...files });

  for (const path of Object.keys(files).filter((name) => name.includes("bin/"))) {
    chmodSync(`${dir}/${path}`, 0o755);
  }

  const watch = await createWatch({
    ...options,
    dir,
    env: { PATH: `${dir}/bin:${process.env.PATH}`, HOME: dir },
  });

  onTestFinished(() => watch.close());

  return {
    dir,

    /** Runs the probe. `open` gives the severity of each open finding, by key. */
    async look() {
      const run = await watch.run("probe");
      const findings = await watch.findings();
      const open = Object.fromEntries(findings.map(({ key, severity }) => [key, severity]));

      return { ...run, findings, open };
    },
  };
}

export const CALM_HOST = {
  cpu: { cores: 2, load1: 0.1, load5: 0.1, load15: 0.1 },
  disk: {
    mount: "/",
    total_bytes: 1e11,
    free_bytes: 6e10,
    used_percent: 40,
    inodes_used_percent: 5,
  },
  memory: { used_percent: 30 },
  unavailable: [],
};

/** The machine that runs the tests may well be full or busy. */
export function fakeHost(read = () => ({})) {
  return defineCapability({
    name: "system_metrics",
    description: "The host.",
    args: z.object({}),
    effect: "read",
    handler: () => ({ ...CALM_HOST, ...read() }),
  });
}

export function watchHealth(files: Files = {}, { args = "", readHost, ...options } = {}) {
  return watchProbe(`probe: builtin:health\nprobe_args: { ${args} }`, files, {
    capabilities: [fakeHost(readHost)],
    settings: { tools: { introspect: false } },
    ...options,
  });
}
