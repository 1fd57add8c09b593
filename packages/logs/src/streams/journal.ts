import { readProgram } from "./program.js";
import type { Message, Range, Stream, StreamReader } from "./stream.js";

const COMMAND = [
  ...["journalctl", "--no-pager", "--all", "--output=json"],
  "--output-fields=MESSAGE,PRIORITY,SYSLOG_IDENTIFIER,_PID,_TRANSPORT,CONTAINER_NAME",
];

const WARNING_PRIORITY = 4;
const IS_DENIED = /not seeing messages|insufficient permissions/;
const JOIN_GROUP = "Add this account to the group systemd-journal";

interface JournalEntry {
  __CURSOR: string;
  __REALTIME_TIMESTAMP: string;
  /** Bytes, where it is not printable text. */
  MESSAGE?: string | number[] | null;
  PRIORITY?: string;
  SYSLOG_IDENTIFIER?: string;
  CONTAINER_NAME?: string;
  _PID?: string;
  _TRANSPORT?: string;
}

/**
 * What a program printed stays as it is. What it sent to syslog gets the header that it counted on.
 * Docker gives all of a container's stderr the priority of errors, so that says nothing.
 */
function messageOf(entry: JournalEntry): Message {
  const { MESSAGE, PRIORITY, SYSLOG_IDENTIFIER = "-", _PID = "0" } = entry;
  const time = Math.floor(Number(entry.__REALTIME_TIMESTAMP) / 1000);
  const text = Array.isArray(MESSAGE) ? Buffer.from(MESSAGE).toString() : (MESSAGE ?? "");

  const isTrouble = Number(PRIORITY) <= WARNING_PRIORITY && !entry.CONTAINER_NAME;
  const header = `${isTrouble ? `<${PRIORITY}>` : ""}${new Date(time).toISOString()} journal ${SYSLOG_IDENTIFIER}[${_PID}]: `;

  return {
    time,
    text: isTrouble || entry._TRANSPORT === "syslog" ? header + text : text,
    channel: "",
  };
}

/** Gives journalctl's hints, which are all that tells a lack of permission from a quiet unit. */
async function query(
  args: string[],
  reader: StreamReader,
  onEntry: (entry: JournalEntry) => void,
): Promise<string> {
  let hints = "";

  const isDone = await readProgram([...COMMAND, ...args], reader, (line, channel) => {
    if (channel === "stderr") {
      hints ||= line;
    } else if (line.startsWith("{") && line.endsWith("}")) {
      onEntry(JSON.parse(line));
    }
  });

  if (!isDone) {
    throw new Error(IS_DENIED.test(hints) ? `permission denied. ${JOIN_GROUP}` : hints);
  }

  return hints;
}

/** `--after-cursor` would hide that the entry is gone, and then skip the next one. */
function argsOf({ after, startTime, maxMessages }: Range): string[] {
  if (after) {
    return [`--cursor=${after}`];
  }

  return [
    maxMessages ? `--lines=${maxMessages}` : `--since=@${Math.floor((startTime ?? 0) / 1000)}`,
  ];
}

export const readJournal: Stream = async (unit, range, reader) => {
  let position: string | undefined;

  await query([`--unit=${unit}`, ...argsOf(range)], reader, (entry) => {
    if (range.upTo && position === range.upTo) {
      return;
    }

    if (range.after && !position && entry.__CURSOR !== range.after) {
      reader.onGap();
    }

    position = entry.__CURSOR;

    if (position !== range.after) {
      reader.onMessage(messageOf(entry));
      reader.onPosition(position);
    }
  });

  if (position) {
    return;
  }

  // Nothing came: the unit is quiet, or misspelled, or hidden from this account.
  const hints = await query([`--unit=${unit}`, "--lines=1"], reader, (entry) => {
    position = entry.__CURSOR;
  });

  if (!position && (!range.after || IS_DENIED.test(hints))) {
    const remedy = IS_DENIED.test(hints) ? JOIN_GROUP : "Check the unit's name";

    throw new Error(`the journal shows no entry of this unit. ${remedy}`);
  }
};
