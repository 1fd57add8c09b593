import { readProgram } from "./program.js";
import type { Range, Stream } from "./stream.js";

/** Docker pads its fractions to nine digits and writes UTC, so stamps sort as text. */
const STAMPED = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z) ?(.*)$/s;

function argsOf({ after, startTime, maxMessages }: Range): string[] {
  if (maxMessages) {
    return ["--tail", String(maxMessages)];
  }

  return ["--since", after ?? new Date(startTime ?? 0).toISOString()];
}

/** A container's output comes on both channels, stamped. Docker's own complaint has no stamp. */
export const readDocker: Stream = async (container, range, reader) => {
  const { after = "", upTo } = range;
  const argv = ["docker", "logs", "--timestamps", ...argsOf(range), container];
  let newest = after;
  let complaint = "";

  const isDone = await readProgram(argv, reader, (line, channel) => {
    const [, stamp, text = ""] = STAMPED.exec(line) ?? [];

    if (!stamp) {
      complaint = channel === "stderr" && line ? line : complaint;
    } else if (stamp > after && stamp <= (upTo ?? stamp)) {
      reader.onMessage({ time: Date.parse(stamp), text, channel });

      if (stamp > newest) {
        newest = stamp;
        reader.onPosition(stamp);
      }
    }
  });

  if (!isDone) {
    const isDenied = complaint.includes("permission denied");

    throw new Error(
      isDenied ? "permission denied. Add this account to the group docker" : complaint,
    );
  }
};
