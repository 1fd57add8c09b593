import type { Mask } from "./secrets/mask.js";

/** Kept beyond each cut, so that a secret lying across it is still recognised. */
const CONTEXT_BYTES = 64 * 1024;

/** Dropped beside a gap in the raw output, where half a secret cannot be recognised. */
const UNSAFE_EDGE_BYTES = 8 * 1024;

export interface CappedOutput {
  add(chunk: Buffer): void;
  finish(): { text: string; truncated: boolean };
}

/** Keeps the start and the end of a stream of any length: `maxBytes` in all, notice included. */
export function createCappedOutput(maxBytes: number, mask?: Mask): CappedOutput {
  const keptBytes = maxBytes + CONTEXT_BYTES;
  const head: Buffer[] = [];
  const tail: Buffer[] = [];
  let headBytes = 0;
  let tailBytes = 0;
  let totalBytes = 0;

  function masked(chunks: Buffer[]): Buffer {
    const text = Buffer.concat(chunks).toString();

    return Buffer.from(mask ? mask.apply(text) : text);
  }

  function joinEnds(start: Buffer, end: Buffer): string {
    const notice = `\n… [truncated: the middle of ${totalBytes} bytes is left out] …\n`;
    const halfBytes = Math.max(0, Math.floor((maxBytes - Buffer.byteLength(notice)) / 2));
    const first = start.toString("utf8", 0, halfBytes);
    const last = end.toString("utf8", Math.max(0, end.length - halfBytes));

    // A cut may fall inside a character.
    return first.replace(/\uFFFD$/, "") + notice + last.replace(/^\uFFFD{1,3}/, "");
  }

  return {
    add(chunk) {
      totalBytes += chunk.length;

      if (headBytes < keptBytes) {
        head.push(chunk);
        headBytes += chunk.length;

        return;
      }

      tail.push(chunk);
      tailBytes += chunk.length;

      while (tailBytes - (tail[0]?.length ?? 0) >= keptBytes) {
        tailBytes -= tail.shift()?.length ?? 0;
      }
    },

    finish() {
      if (totalBytes > headBytes + tailBytes) {
        const start = masked(head).subarray(0, -UNSAFE_EDGE_BYTES);
        const end = masked(tail).subarray(UNSAFE_EDGE_BYTES);

        return { text: joinEnds(start, end), truncated: true };
      }

      const whole = masked([...head, ...tail]);
      const truncated = whole.length > maxBytes;

      return { text: truncated ? joinEnds(whole, whole) : whole.toString(), truncated };
    },
  };
}
