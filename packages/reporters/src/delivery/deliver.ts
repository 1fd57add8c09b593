import type { Delivery, Progress, RecipientDelivery, SendOptions } from "../reporter.js";
import { pause } from "./retry.js";
import { SendError } from "./send-error.js";

export interface Shipment<Piece> {
  /** These names are stored and shown, so they hold no credential. */
  recipients: readonly string[];
  pieces: readonly Piece[];
  notes: readonly string[];
  pacingMs?: number;
  /** Throws a `SendError` unless the piece was accepted. Gives its id, if the service has ids. */
  sendPiece(piece: Piece, recipient: string, addNote: (note: string) => void): Promise<unknown>;
}

/** Sends each recipient the pieces that it lacks, in order. One's failure stops no other. */
export async function deliver<Piece>(
  { recipients, pieces, notes: layoutNotes, pacingMs = 0, sendPiece }: Shipment<Piece>,
  { signal, progress: earlier, onProgress }: SendOptions = {},
): Promise<Delivery> {
  const notes = new Set(layoutNotes);
  let progress: Progress = earlier ?? {};

  async function deliverTo(recipient: string): Promise<RecipientDelivery> {
    const stored = progress[recipient];
    const alreadySent = typeof stored === "number" ? Math.min(stored, pieces.length) : 0;
    const delivery = { recipient, piecesSent: alreadySent, piecesTotal: pieces.length };

    for (const piece of pieces.slice(alreadySent)) {
      if (delivery.piecesSent > alreadySent) {
        await pause(pacingMs, signal);
      }

      let id: unknown;

      try {
        signal?.throwIfAborted();
        id = await sendPiece(piece, recipient, (note) => notes.add(note));
      } catch (error) {
        return { ...delivery, failure: failureOf(error, signal) };
      }

      delivery.piecesSent += 1;
      progress = { ...progress, [recipient]: delivery.piecesSent };
      await onProgress?.(
        progress,
        typeof id === "string" ? { recipient, messageId: id } : undefined,
      );
    }

    return delivery;
  }

  const results: RecipientDelivery[] = [];

  for (const recipient of recipients) {
    results.push(await deliverTo(recipient));
  }

  const warnings = results.filter(isCutShort).map(doNotResendNote);

  return { status: statusOf(results), recipients: results, notes: [...notes, ...warnings] };
}

function failureOf(error: unknown, signal?: AbortSignal): RecipientDelivery["failure"] {
  const retryAfterMs = error instanceof SendError ? error.answer.retryAfterMs : undefined;
  const wait = retryAfterMs === undefined ? {} : { retryAfterMs };

  if (signal?.aborted) {
    return { message: "Sending was interrupted.", permanent: false, ...wait };
  }

  if (error instanceof SendError) {
    return { message: error.message, permanent: error.permanent, ...wait };
  }

  throw error;
}

function statusOf(results: readonly RecipientDelivery[]): Delivery["status"] {
  if (results.every((result) => !result.failure)) {
    return "delivered";
  }

  return results.some((result) => result.piecesSent > 0) ? "partial" : "failed";
}

function isCutShort({ piecesSent, piecesTotal }: RecipientDelivery): boolean {
  return piecesSent > 0 && piecesSent < piecesTotal;
}

function doNotResendNote({ recipient, piecesSent, piecesTotal }: RecipientDelivery): string {
  return `Note: ${recipient} got only ${piecesSent} of ${piecesTotal} messages. Do not send the report again: that part has already arrived.`;
}
