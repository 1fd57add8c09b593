const DAY_MS = 86_400_000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const MONTH = `(?:${MONTHS.join("|")})`;
export const WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)";

const DATE = [
  String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`${MONTH} +\d\d?(?:,? \d{4})?`,
  String.raw`\d\d?[-/ ]${MONTH}[-/ ]\d{4}`,
  String.raw`\d\d?[-/.]\d\d?(?:[-/.](?:\d{4}|\d\d))?`,
  String.raw`\d{8}|\d{6}|[IWEF]\d{4}`,
].join("|");

const CLOCK_AHEAD = String.raw`(?=\d\d?:\d|\d\d\.\d\d\.\d\d|[0-2]\d[0-5]\d[0-5]\d(?!\d))`;
const CLOCK = String.raw`(\d\d?)[:.]?(\d\d?)(?:[:.]?(\d\d?)(?:[.,:](\d{1,9}))?)?`;
const ZONE = String.raw`Z| ?[+-]\d\d(?::?\d\d)?\b| (?:UTC|GMT|[A-Z]{1,2}[SD]T|[CEW]ET)\b`;
const AFTER_CLOCK = String.raw`(?: [AP]M\b)?(?:${ZONE})?(?: (?:19|20)\d\d(?=\]))?`;

/** Captures the date, hour, minute, second, fraction and whatever qualifies the clock. */
export const TIMESTAMP = `(?:${WEEKDAY},? )?(${DATE})(?:[T_:-]|,? +| - )${CLOCK_AHEAD}${CLOCK}(${AFTER_CLOCK})`;

const WRITTEN_TIME = new RegExp(`^${TIMESTAMP}`);
const EPOCH_TIME = /^\d{10,19}(?:\.\d+)?/;
const EPOCH_UNITS_MS = [1000, 1, 1e-3, 1e-6];

type Day = [year: number, month: number, day: number];

/** Every day that a date may mean: some leave out the year, or the order of their parts. */
function readingsOf(date: string, years: number[]): Day[] {
  const namedMonth = MONTHS.findIndex((name) => date.includes(name)) + 1;
  const isCompact = /^\w+$/.test(date);
  const parts = date.match(isCompact ? /^\d{4}(?=\d{4})|\d\d/g : /\d+/g) ?? [];
  const [first = 0, second = 0, third] = parts.map(Number);

  if (namedMonth > 0) {
    return (second ? [second] : years).map((year) => [year, namedMonth, first]);
  }

  if (third === undefined) {
    return years.map((year) => [year, first, second]);
  }

  if (first > 99 || isCompact) {
    return [[first > 99 ? first : 2000 + first, second, third]];
  }

  const year = third > 99 ? third : 2000 + third;
  const yearLast: Day[] = [
    [year, first, second],
    [year, second, first],
  ];

  return third > 99 ? yearLast : [...yearLast, [2000 + first, second, third]];
}

/** Minutes ahead of UTC. Absent for local time, which a zone's abbreviation is taken to be. */
function offsetMinutesOf(qualifiers: string): number | undefined {
  const [, sign, hours, minutes = "0"] = /([+-])(\d\d):?(\d\d)?/.exec(qualifiers) ?? [];

  if (sign) {
    return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  }

  return /Z$|UTC|GMT/.test(qualifiers) ? 0 : undefined;
}

/** An ambiguous date is its latest reading up to now. */
function startOfHour(date: string, clockHour: number, qualifiers: string, now: number): number {
  const half = / ([AP])M/.exec(qualifiers)?.[1];
  const hour = half ? (clockHour % 12) + (half === "P" ? 12 : 0) : clockHour;
  const offsetMinutes = offsetMinutesOf(qualifiers);

  const statedYear = / \d{4}$/.exec(qualifiers);
  const thisYear = new Date(now).getFullYear();
  const years = statedYear ? [Number(statedYear[0])] : [thisYear - 1, thisYear, thisYear + 1];

  const times = readingsOf(date, years)
    .filter(([, month, day]) => month >= 1 && month <= 12 && day >= 1 && day <= 31)
    .map(([year, month, day]) =>
      offsetMinutes === undefined
        ? new Date(year, month - 1, day, hour).getTime()
        : Date.UTC(year, month - 1, day, hour, -offsetMinutes),
    )
    .sort((left, right) => left - right);

  return times.findLast((time) => time <= now + DAY_MS) ?? times[0] ?? Number.NaN;
}

function readEpoch(text: string): number | undefined {
  const epoch = Number(EPOCH_TIME.exec(text)?.[0]);
  const unitMs = EPOCH_UNITS_MS.find((unit) => epoch * unit >= 1e12 && epoch * unit < 1e13);

  return unitMs && Math.round(epoch * unitMs);
}

/** Reads a written time, or an epoch time in any unit from seconds to nanoseconds. */
export function readTime(text: string, now: number): number | undefined {
  const match = WRITTEN_TIME.exec(text);

  if (!match) {
    return readEpoch(text);
  }

  const [, date = "", hour, minute, second = 0, fraction = "", qualifiers = ""] = match;
  const seconds = Number(minute) * 60 + Number(second);
  const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
  const time = startOfHour(date, Number(hour), qualifiers, now) + seconds * 1000 + milliseconds;

  return Number.isNaN(time) ? undefined : time;
}
