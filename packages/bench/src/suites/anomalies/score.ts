/** Rows that hold a known anomaly. */
export interface Window {
  first: number;
  last: number;
}

const FALSE_ALARM_WEIGHT = 0.11;

function sigmoid(position: number): number {
  return position > 3 ? -1 : 2 / (1 + Math.exp(5 * position)) - 1;
}

/** The benchmark's standard profile. A detection is the first row of an unusual stretch. */
export function scoreFile(unusual: readonly boolean[], windows: readonly Window[]): number {
  const unscored = Math.min(750, Math.floor(0.15 * unusual.length));
  const detections = [...unusual.keys()].filter(
    (row) => row >= unscored && unusual[row] && !unusual[row - 1],
  );

  const earned = windows.map(({ first, last }) => {
    const row = detections.find((detection) => detection >= first && detection <= last);

    return row === undefined ? -1 : sigmoid(-(last - row + 1) / (last - first + 1)) / sigmoid(-1);
  });

  const lost = detections
    .filter((row) => !windows.some(({ first, last }) => row >= first && row <= last))
    .map((row) => {
      const before = windows.findLast(({ last }) => last < row);

      return before ? sigmoid((row - before.last) / (before.last - before.first)) : -1;
    })
    .map((cost) => FALSE_ALARM_WEIGHT * cost);

  return [...earned, ...lost].reduce((sum, points) => sum + points, 0);
}
