const MB = 1024 * 1024;

/** Tables within tables, in either direction. */
export const MAX_DEPTH = 64;
/** A return value, or the arguments of one host call. */
export const MAX_OUTBOUND_BYTES = 8 * MB;
export const MAX_SOURCE_BYTES = 8 * MB;
export const MAX_OUTPUT_BYTES = MB;
export const MAX_ERROR_BYTES = 4000;

export interface Limits {
  memoryBytes: number;
  cpuMs: number;
  wallMs: number;
  maxHostCalls: number;
}

export function formatMb(bytes: number): string {
  return `${Number((bytes / MB).toFixed(2))} MB`;
}
