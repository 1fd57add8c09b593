import type { Pointer } from "./c-api.js";
import type { Machine } from "./machine.js";
import { dayOfYear, strftime, type ZonedTime } from "./strftime.js";

/** The 32-bit fields of C's `struct tm`, in order. */
const TM_FIELDS = ["sec", "min", "hour", "mday", "mon", "year", "wday", "yday", "isdst"] as const;
const TM_BASE_YEAR = 1900;

type TmField = (typeof TM_FIELDS)[number];

/** The calendar functions that Emscripten's C library leaves to JavaScript. */
export function timeImports(machine: Machine): WebAssembly.ModuleImports {
  // `os.date` converts a time and formats it at once, so the last one converted is the one meant.
  let converted: ZonedTime;

  function convert(seconds: bigint, tm: Pointer, zone: ZonedTime["zone"]): void {
    const instant = new Date(Number(seconds) * 1000);
    const offsetMinutes = zone === "utc" ? 0 : -instant.getTimezoneOffset();
    const wall = new Date(instant.getTime() + offsetMinutes * 60_000);

    converted = { instant, wall, offsetMinutes, zone };

    const values: Record<TmField, number> = {
      sec: wall.getUTCSeconds(),
      min: wall.getUTCMinutes(),
      hour: wall.getUTCHours(),
      mday: wall.getUTCDate(),
      mon: wall.getUTCMonth(),
      year: wall.getUTCFullYear() - TM_BASE_YEAR,
      wday: wall.getUTCDay(),
      yday: dayOfYear(wall),
      isdst: Number(zone === "local" && isSummerTime(instant)),
    };

    TM_FIELDS.forEach((field, position) => {
      machine.bytes.writeInt32LE(values[field], tm + position * 4);
    });
  }

  function mktime(tm: Pointer): bigint {
    const read = (field: TmField) => machine.bytes.readInt32LE(tm + TM_FIELDS.indexOf(field) * 4);
    const date = new Date(2000, 0, 1, 12);

    date.setFullYear(read("year") + TM_BASE_YEAR, read("mon"), read("mday"));
    date.setHours(read("hour"), read("min"), read("sec"));

    if (Number.isNaN(date.getTime())) {
      return -1n;
    }

    // A stated `isdst` overrules the zone's rules, which also settles the hour that comes twice.
    if (read("isdst") >= 0) {
      const { summer, winter } = zoneOffsets(date);
      const shiftMinutes = (read("isdst") ? summer : winter) - date.getTimezoneOffset();

      if (Boolean(read("isdst")) !== isSummerTime(date)) {
        date.setTime(date.getTime() + shiftMinutes * 60_000);
      }
    }

    const seconds = BigInt(Math.floor(date.getTime() / 1000));

    convert(seconds, tm, "local");

    return seconds;
  }

  return {
    emscripten_date_now: Date.now,
    _emscripten_get_now_is_monotonic: () => 1,
    _tzset_js: () => {},
    _gmtime_js: (seconds: bigint, tm: Pointer) => convert(seconds, tm, "utc"),
    _localtime_js: (seconds: bigint, tm: Pointer) => convert(seconds, tm, "local"),
    _mktime_js: mktime,
    strftime: (target: Pointer, maxBytes: number, format: Pointer) =>
      machine.bytes.write(strftime(machine.readConstant(format), converted), target, maxBytes),
  };
}

/** In minutes behind UTC, as `getTimezoneOffset` gives them. */
function zoneOffsets(date: Date): { summer: number; winter: number } {
  const january = new Date(date.getFullYear(), 0, 1).getTimezoneOffset();
  const july = new Date(date.getFullYear(), 6, 1).getTimezoneOffset();

  return { summer: Math.min(january, july), winter: Math.max(january, july) };
}

function isSummerTime(date: Date): boolean {
  return date.getTimezoneOffset() < zoneOffsets(date).winter;
}
