import { type FieldIndex, textOf } from "./fields.js";
import type { Request } from "./line.js";
import { readDurationMs } from "./text-request.js";

const names = (list: string): string[] => list.split(" ");

const STATUS = names(
  "status statuscode downstreamstatus responsecode responsestatus httpstatus httpstatuscode",
);
const METHOD = names("method requestmethod httpmethod verb");
const PATH = names("path requestpath uri requesturi originalurl url requesturl httppath target");
const CLIENT = names(
  "clientip remoteip remoteaddr remoteaddress clienthost clientaddr ip client fwd",
);

const UNITS_MS = {
  ms: 1,
  millis: 1,
  milliseconds: 1,
  s: 1000,
  sec: 1000,
  seconds: 1000,
  us: 1e-3,
  ns: 1e-6,
};

/** `duration_ms`, `elapsedSeconds` and the like. */
const NAMES_WITH_UNIT = names("duration latency elapsed responsetime requesttime").flatMap((name) =>
  Object.entries(UNITS_MS).map(([unit, unitMs]) => [name + unit, unitMs]),
);

/** Milliseconds in each field's unit, for values that name none. */
const DURATION_UNITS_MS: Record<string, number> = {
  ...Object.fromEntries(NAMES_WITH_UNIT),
  responsetime: 1,
  requesttime: 1000,
  duration: 1,
  latency: 1,
  elapsed: 1,
  service: 1,
  upstreamresponsetime: 1000,
};
const DURATION = Object.keys(DURATION_UNITS_MS);
const NAMES_NO_UNIT = names("duration latency elapsed");

const REQUEST_LINE = /^([A-Z]{3,10}) (\S+)/;

export function statusIn(fields: FieldIndex): number | undefined {
  return fields.find(STATUS, (value) =>
    /^[1-5]\d\d$/.test(String(value)) ? Number(value) : undefined,
  );
}

/** Go's loggers write a duration with no unit: zap in seconds, slog and Traefik in nanoseconds. */
function unitMsOf(name: string, value: unknown, fields: FieldIndex): number {
  const has = (other: string): boolean => fields.find([other], () => true) ?? false;

  if (!NAMES_NO_UNIT.includes(name)) {
    return DURATION_UNITS_MS[name] ?? 1;
  }

  const isCaddy = has("respheaders") || fields.text(["logger"])?.startsWith("http.log.");

  if (isCaddy || (has("ts") && has("caller"))) {
    return 1000;
  }

  const isSlog = has("time") && has("msg") && /^[A-Z]+$/.test(fields.text(["level"]) ?? "");
  const isGo = isSlog || name === "latency" || has("downstreamstatus");

  return isGo && Number.isInteger(Number(value)) ? 1e-6 : 1;
}

function durationMsIn(fields: FieldIndex): number | undefined {
  return fields.find(DURATION, (value, name) =>
    Number(value) >= 0
      ? Number(value) * unitMsOf(name, value, fields)
      : readDurationMs(textOf(value)),
  );
}

/** The request that a record tells of. One to a full URL is the program's own, and is left out. */
export function requestInRecord(fields: FieldIndex): Request | undefined {
  const status = statusIn(fields);

  if (!status) {
    return undefined;
  }

  const line = REQUEST_LINE.exec(fields.text(["request", "requestline"]) ?? "");
  const method = fields.text(METHOD) ?? line?.[1] ?? "";
  const path =
    fields.find(PATH, (value) => (textOf(value).startsWith("/") ? textOf(value) : undefined)) ??
    line?.[2];

  if (path === undefined) {
    return undefined;
  }

  return { method, path, status, client: fields.text(CLIENT), durationMs: durationMsIn(fields) };
}
