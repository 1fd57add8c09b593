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

/** Milliseconds in each field's unit, for values that name none. */
const DURATION_UNITS_MS: Record<string, number> = {
  durationms: 1,
  latencyms: 1,
  elapsedms: 1,
  elapsedmilliseconds: 1,
  responsetimems: 1,
  responsetime: 1,
  requesttime: 1000,
  duration: 1,
  latency: 1e-6,
  elapsed: 1,
  service: 1,
  upstreamresponsetime: 1000,
};
const DURATION = Object.keys(DURATION_UNITS_MS);

const REQUEST_LINE = /^([A-Z]{3,10}) (\S+)/;

export function statusIn(fields: FieldIndex): number | undefined {
  return fields.find(STATUS, (value) =>
    /^[1-5]\d\d$/.test(String(value)) ? Number(value) : undefined,
  );
}

/** A plain `duration` is nanoseconds for Traefik and seconds for Caddy. */
function unitMsOf(name: string, fields: FieldIndex): number {
  const has = (other: string): boolean => fields.find([other], () => true) ?? false;

  if (name === "duration" && has("downstreamstatus")) {
    return 1e-6;
  }

  return name === "duration" && has("respheaders") ? 1000 : (DURATION_UNITS_MS[name] ?? 1);
}

function durationMsIn(fields: FieldIndex): number | undefined {
  return fields.find(DURATION, (value, name) =>
    Number(value) >= 0 ? Number(value) * unitMsOf(name, fields) : readDurationMs(textOf(value)),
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
