const START = Date.UTC(2026, 2, 3, 8, 7);
const STEP_MS = 5 * 60_000;

export const CHART = {
  title: "GET /search <latency> & more",
  unit: "s",
  timeZone: "UTC",
  points: Array.from({ length: 40 }, (_, n) => ({
    at: START + n * STEP_MS,
    value: n < 35 ? 0.3 + 0.1 * Math.sin(n) : 2 + (n % 3) / 2,
    low: 0.1,
    high: 0.5 + n / 200,
  })),
  marks: [{ at: START + 34 * STEP_MS, label: "deploy" }],
};
