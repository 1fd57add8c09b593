import type { Outcome, Run } from "@watch/runtime";
import { href, runPath } from "../view.js";

const MAX_NOTE_CHARS = 2000;

export const OUTCOMES: Record<Outcome, { text: string; key: string }> = {
  useful: { text: "Useful", key: "u" },
  neutral: { text: "Neutral", key: "n" },
  harmful: { text: "Harmful", key: "h" },
};

export function RatingForm({ run, from }: { run: Run; from?: "inbox" }) {
  return (
    <form class="footer rating" method="post" action={href(`${runPath(run.id)}/rate`)}>
      <input type="hidden" name="from" value={from} />
      {/* Enter in the note would press the first button, and so rate the run useful. */}
      <button type="submit" disabled hidden />
      <input name="note" aria-label="Note" placeholder="Add a note" maxlength={MAX_NOTE_CHARS} />
      <div class="buttons">
        {Object.entries(OUTCOMES).map(([outcome, { text, key }]) => (
          <button
            type="submit"
            name="outcome"
            value={outcome}
            aria-keyshortcuts={key}
            aria-pressed={run.outcome === outcome ? "true" : "false"}
          >
            {text} <kbd>{key.toUpperCase()}</kbd>
          </button>
        ))}
      </div>
    </form>
  );
}
