import { createUrlCheck, healthChecks, type UrlTarget } from "@watch/checks";
import type { z } from "zod";
import type { BuiltInProbe } from "./agent.js";
import type { BUILT_IN_PROBES } from "./declarations/probe-keys.js";

type Args<Name extends keyof typeof BUILT_IN_PROBES> = z.output<(typeof BUILT_IN_PROBES)[Name]>;

export function toUrlTarget({ slow, certificate_days, ...target }: Args<"url">): UrlTarget {
  return { ...target, slowMs: slow, certificateDays: certificate_days };
}

export function urlProbe(args: Args<"url">): BuiltInProbe {
  const target = toUrlTarget(args);

  return { checks: [createUrlCheck(target)], settings: { urls: [target] } };
}

export function healthProbe(args: Args<"health">): BuiltInProbe {
  return {
    checks: healthChecks,
    settings: {
      diskPercent: args.disk_percent,
      memoryPercent: args.memory_percent,
      loadPerCore: args.load_per_core,
      errorBurst: args.error_burst,
      ignore: args.ignore,
    },
  };
}
