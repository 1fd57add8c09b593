export interface ZonedTime {
  instant: Date;
  /** Its UTC fields are what a clock in the zone shows. */
  wall: Date;
  offsetMinutes: number;
  zone: "utc" | "local";
}

const DAY_MS = 86_400_000;
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS =
  "January February March April May June July August September October November December".split(
    " ",
  );

const SHORTHANDS: Record<string, string> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  h: "%b",
  r: "%I:%M:%S %p",
  R: "%H:%M",
  T: "%H:%M:%S",
  x: "%m/%d/%y",
  X: "%H:%M:%S",
};

const CONVERSIONS: Record<string, (wall: Date, time: ZonedTime) => unknown> = {
  a: (wall) => DAYS[wall.getUTCDay()]?.slice(0, 3),
  A: (wall) => DAYS[wall.getUTCDay()],
  b: (wall) => MONTHS[wall.getUTCMonth()]?.slice(0, 3),
  B: (wall) => MONTHS[wall.getUTCMonth()],
  C: (wall) => pad(wall.getUTCFullYear() / 100),
  d: (wall) => pad(wall.getUTCDate()),
  e: (wall) => pad(wall.getUTCDate(), 2, " "),
  g: (wall) => pad(thursdayOf(wall).getUTCFullYear() % 100),
  G: (wall) => thursdayOf(wall).getUTCFullYear(),
  H: (wall) => pad(wall.getUTCHours()),
  I: (wall) => pad(wall.getUTCHours() % 12 || 12),
  j: (wall) => pad(dayOfYear(wall) + 1, 3),
  m: (wall) => pad(wall.getUTCMonth() + 1),
  M: (wall) => pad(wall.getUTCMinutes()),
  n: () => "\n",
  p: (wall) => (wall.getUTCHours() < 12 ? "AM" : "PM"),
  S: (wall) => pad(wall.getUTCSeconds()),
  t: () => "\t",
  u: (wall) => daysSinceMonday(wall) + 1,
  U: (wall) => pad((dayOfYear(wall) + 7 - wall.getUTCDay()) / 7),
  V: (wall) => pad(dayOfYear(thursdayOf(wall)) / 7 + 1),
  w: (wall) => wall.getUTCDay(),
  W: (wall) => pad((dayOfYear(wall) + 7 - daysSinceMonday(wall)) / 7),
  y: (wall) => pad(wall.getUTCFullYear() % 100),
  Y: (wall) => wall.getUTCFullYear(),
  z: (_, time) => formatOffset(time.offsetMinutes),
  Z: (_, time) => (time.zone === "utc" ? "UTC" : localZoneName(time.instant)),
  "%": () => "%",
};

/** Every C99 conversion, in the C locale. Lua has already refused any other. */
export function strftime(format: string, time: ZonedTime): string {
  return format.replace(/%[EO]?(.)/g, (_, letter: string) => {
    const shorthand = SHORTHANDS[letter];

    return shorthand ? strftime(shorthand, time) : String(CONVERSIONS[letter]?.(time.wall, time));
  });
}

/** From 0. */
export function dayOfYear(wall: Date): number {
  return Math.round((wall.getTime() - new Date(wall).setUTCMonth(0, 1)) / DAY_MS);
}

function daysSinceMonday(wall: Date): number {
  return (wall.getUTCDay() + 6) % 7;
}

/** An ISO week belongs to the year of its Thursday. */
function thursdayOf(wall: Date): Date {
  return new Date(wall.getTime() + (3 - daysSinceMonday(wall)) * DAY_MS);
}

function formatOffset(minutes: number): string {
  return (minutes < 0 ? "-" : "+") + pad(Math.abs(minutes) / 60) + pad(Math.abs(minutes) % 60);
}

function localZoneName(instant: Date): string | undefined {
  const parts = new Intl.DateTimeFormat("en-US", { timeZoneName: "short" }).formatToParts(instant);

  return parts.find(({ type }) => type === "timeZoneName")?.value;
}

function pad(value: number, width = 2, filler = "0"): string {
  return String(Math.floor(value)).padStart(width, filler);
}
