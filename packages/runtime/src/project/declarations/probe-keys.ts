import { key, list, section } from "./shapes.js";
import { count, duration, number, oneOf, text, webUrl } from "./values.js";

const severity = oneOf(["minor", "major"]);
const percent = number(1, 100);

/** The `probe_args` of each shipped probe. Durations reach Lua in milliseconds. */
export const BUILT_IN_PROBES = {
  health: section({
    disk_percent: key(
      percent.prefault(90),
      "Use of space or inodes that is a finding. Halfway from there to full, it is major.",
    ),
    memory_percent: key(percent.prefault(92), "Use of memory that is a finding."),
    load_per_core: key(
      number(0.01, 1000).prefault(3),
      "The 15-minute load for each core that is a finding.",
    ),
    error_burst: key(
      count(1).prefault(10),
      "Repeats of one error, in one look, that make it major.",
    ),
    ignore: key(list(text).prefault([]), "Log errors that hold one of these texts are left out."),
  }),

  url: section({
    url: key(webUrl, "The address. A private one must be in `urls` or `fetch.allow_hosts`."),
    status: key(count(100, 599).optional(), "The status to expect. Default: any from 200 to 299."),
    contains: key(text.optional(), "Text that the body must hold."),
    slow: key(duration("1ms", "1h").prefault("5s"), "A slower answer is a minor finding."),
    certificate_days: key(
      count(0, 3650).prefault(14),
      "Fewer days left on the certificate is a finding.",
    ),
  }),

  page: section({
    url: key(webUrl, "The page. Its readable text is compared with the last look."),
    ignore: key(list(text).prefault([]), "Lines that hold one of these texts are left out."),
    severity: key(severity.prefault("minor"), "Of a change."),
  }),

  backup: section({
    path: key(
      text,
      "A glob of the backup files. Outside the project, it must be in `extra_roots`.",
    ),
    max_age: key(duration("1s", "3650d").prefault("26h"), "The newest file may be this old."),
    min_bytes: key(
      count(0, Number.MAX_SAFE_INTEGER).prefault(1),
      "The newest file is at least this large.",
    ),
  }),
};
