export interface Button {
  label: string;
  /** Comes back in the press. At most 64 bytes. */
  data: string;
  /** Offered only on the very message that shows the whole exhibit. */
  needsExhibit?: boolean;
}

/** Which incident a message is about, and what it says of it. */
export interface IncidentUpdate {
  id: string;
  title: string;
  /** The worst that it has been. */
  severity: "minor" | "major";
  state: "open" | "resolved";
  update: "opened" | "worsened" | "explained" | "reminder" | "resolved";
  started_at: string;
  ended_at: string | null;
  /** The name of the series that shows it. */
  series?: string;
}

export interface ChartPoint {
  /** Epoch milliseconds. */
  at: number;
  value: number;
  /** The usual range at that time, where it is known. */
  low?: number | null;
  high?: number | null;
}

export interface Chart {
  title: string;
  /** A few characters that follow each number, such as `s` or `%`. */
  unit?: string;
  points: ChartPoint[];
  /** Moments to mark, such as a deploy. */
  marks?: { at: number; label: string }[];
  /** An IANA name. Default: the machine's. */
  timeZone?: string;
}

/** One message on a service: whose chat or mailbox it is in, and its id there. */
export interface MessageRef {
  recipient: string;
  messageId: string;
}

/** Plain data, so that it can be stored and sent later. Only `markdown` may be a model's text. */
export interface Message {
  markdown: string;
  /** One plain line that leads every piece, so that `markdown` never opens a message. */
  title?: string;
  /** Shown to the character, apart from `markdown` and after it: a plan's commands, say. */
  exhibit?: { title: string; text: string };
  /** Rows of buttons under the last piece, on channels that have them. */
  buttons?: Button[][];
  urgent?: boolean;
  /** Passed on as it is by the JSON webhook. */
  data?: Record<string, unknown>;
  /** Likewise. */
  incident?: IncidentUpdate;
  /** Drawn on Telegram and in email. If that fails, the message goes without it. */
  chart?: Chart;
  /** A message that `listen` brought. This one goes only to its chat, as a reply. */
  answers?: MessageRef;
}

/** How far each recipient has got. Opaque JSON: store it, and pass it back to carry on. */
export type Progress = Record<string, unknown>;

export interface SendOptions {
  signal?: AbortSignal;
  /** From an earlier attempt at the same message. What it covers is not sent again. */
  progress?: Progress;
  /** For each recipient, the id of an earlier message that this one replies to. */
  replyTo?: Record<string, string>;
  /** Awaited after each accepted piece. `sent` names the piece, on channels that have replies. */
  onProgress?(progress: Progress, sent?: MessageRef): void | Promise<void>;
}

export interface RecipientDelivery {
  recipient: string;
  /** Earlier attempts included. */
  piecesSent: number;
  piecesTotal: number;
  /** Why the rest was not sent. The message holds no credential. */
  failure?: { message: string; permanent: boolean; retryAfterMs?: number };
}

export interface Delivery {
  /** `failed` only when no recipient got anything. */
  status: "delivered" | "partial" | "failed";
  recipients: RecipientDelivery[];
  /** For the author, each starting with `Note:`: what was cut or degraded, and why. */
  notes: string[];
}

/** What an approver wrote in a configured chat. */
export interface Incoming extends MessageRef {
  /** Without the command's name, or the mention of the bot. */
  text: string;
  by: string;
  /** The id of the message that it replies to. */
  replyTo?: string;
  /** It was written over ten minutes before listening began. */
  isStale: boolean;
}

export interface ListenOptions {
  /** Listening ends when this aborts. */
  signal: AbortSignal;
  /** A press by an approver in a configured chat. The answer is shown there as plain text. */
  onPress(press: { data: string; by: string }): Promise<string>;
  /**
   * A slash command, without its slash, by an approver. The answer is markdown. One that
   * `mayBeOthers` came in a group and names no bot.
   */
  onCommand(
    command: Incoming & { name: string; mayBeOthers?: boolean },
  ): Promise<string | undefined>;
  /**
   * Any other message; in a group, only a reply to the bot or a mention of it. The chat shows
   * "typing" until this settles, and nothing waits for it. Markdown that it gives is the reply.
   */
  onMessage?(message: Incoming): Promise<string | undefined>;
  /** Comes before `onMessage`. Until it settles, a restart is handed the message again. */
  keepMessage?(message: Incoming): Promise<void>;
  /** Why listening does not work, or `undefined` once it works again. It keeps trying. */
  onTrouble(explanation: string | undefined): void;
}

export interface Reporter {
  /** Names the channel in stored messages, so it stays the same across restarts. */
  name: string;
  /** A service's refusal or outage is reported in the result, not thrown. */
  send(message: Message, options?: SendOptions): Promise<Delivery>;
  /** Checks credentials and recipients without sending. Gives each problem with its remedy. */
  check?(): Promise<string[]>;
  listen?(options: ListenOptions): Promise<void>;
}
