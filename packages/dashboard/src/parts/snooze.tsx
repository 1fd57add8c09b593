const DURATIONS = {
  "1h": "1 hour",
  "4h": "4 hours",
  "24h": "1 day",
  "7d": "1 week",
  forever: "For good",
};

export function Snooze({ action, isSnoozed }: { action: string; isSnoozed: boolean }) {
  return (
    <form class="snooze" method="post" action={action}>
      {isSnoozed ? (
        <button type="submit" name="duration" value="off">
          Unsnooze
        </button>
      ) : (
        <details class="menu">
          <summary class="button">Snooze</summary>
          <div>
            {Object.entries(DURATIONS).map(([duration, text]) => (
              <button type="submit" name="duration" value={duration}>
                {text}
              </button>
            ))}
          </div>
        </details>
      )}
    </form>
  );
}
