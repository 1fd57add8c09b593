import { type Span, toPlainText } from "../markdown/span.js";

/** One message on a service. It holds markdown or a part of the exhibit, never both. */
export interface Piece {
  title?: string;
  /** Set on the exhibit's pieces. Show it in a place or style that markdown never gets. */
  exhibitTitle?: string;
  body: Span[];
  showsWholeExhibit: boolean;
}

/** The piece's first line, which markdown cannot reach. */
export function headlineOf({ title, exhibitTitle }: Piece): string {
  return [title, exhibitTitle].filter(Boolean).join(" — ");
}

export function plainTextOf(piece: Piece): string {
  return [headlineOf(piece), toPlainText(piece.body)].filter(Boolean).join("\n\n");
}
