import { listed } from "../text.js";
import { nameOf, type Part, type ServerKind } from "./server.js";

const NEAR_SHARE = 0.8;
const FULL_SHARE = 0.95;

export interface Connections {
  used: number;
  limit: number;
  /** Whose limit it is, if not the server's: `the role shop`. */
  scope?: string | null;
  /** The biggest first. */
  holders?: { who: string; count: number }[] | null;
}

export function isNearLimit({ used, limit }: Connections): boolean {
  return used >= NEAR_SHARE * limit;
}

export function judgeConnections(kind: ServerKind, target: string, connections: Connections): Part {
  const { used, limit, scope, holders } = connections;
  const series = `${kind.id}:${target}`;
  const held = listed(
    (holders ?? []).map(({ who, count }) => `${count} by ${who}`),
    3,
  );

  return {
    samples: [
      { name: `${series}:up`, value: 1 },
      { name: `${series}:connections`, value: (100 * used) / limit, unit: "percent" },
    ],
    suspicions: isNearLimit(connections)
      ? [
          {
            key: `${kind.id}:connections:${target}`,
            // Watch's own connection may be the last one.
            severity: used >= Math.min(FULL_SHARE * limit, limit - 1) ? "major" : "minor",
            title: `${nameOf(kind, target)} uses ${used} of its ${limit} connections${scope ? ` for ${scope}` : ""}`,
            detail: `${held && `They are held: ${held}. `}${kind.whenFull}`,
            facts: { cause: "resource_exhausted", series: `${series}:connections` },
          },
        ]
      : [],
  };
}
