export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Logs are measured, and series judged, in steps of this length. */
export const BUCKET_MS = 5 * MINUTE_MS;
export const BUCKET_MINUTES = BUCKET_MS / MINUTE_MS;

/** A change that does no measurable harm is the new normal after this long. */
export const NEW_NORMAL_MS = 2 * DAY_MS;
