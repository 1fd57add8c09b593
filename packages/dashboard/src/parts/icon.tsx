const PATHS = {
  overview: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  incidents: "M12 4L2.5 20h19zM12 10.5v4M12 17.25h.01",
  signals: "M3 12h4l3-8 4 16 3-8h4",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  runs: "M9 6h12M9 12h12M9 18h12M4 6h.01M4 12h.01M4 18h.01",
  portfolio: "M5 20v-8M12 20V4M19 20V9",
  check: "M5 12.5l4.5 4.5L19 7.5",
  alert: "M12 6v7.5M12 18h.01",
  clock: "M12 21a9 9 0 100-18 9 9 0 000 18zM12 7v5l3 2",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 018 0v3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
