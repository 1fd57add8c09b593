export interface Button {
  label: string;
  /** Comes back in the press. At most 64 bytes. */
  data: string;
  /** Offered only on the very message that shows the whole exhibit. */
  needsExhibit?: boolean;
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
}

/** How far each recipient has got. Opaque JSON: store it, and pass it back to carry on. */
export type Progress = Record<string, unknown>;

export interface SendOptions {
  signal?: AbortSignal;
  /** From an earlier attempt at the same message. What it covers is not sent again. */
  progress?: Progress;
  /** Awaited after each accepted piece. */
  onProgress?(progress: Progress): void | Promise<void>;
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

export interface ListenOptions {
  /** Listening ends when this aborts. */
  signal: AbortSignal;
  /** A press by an approver in a configured chat. The answer is shown there as plain text. */
  onPress(press: { data: string; by: string }): Promise<string>;
  /** A slash command, without its slash, by an approver. The answer is markdown. */
  onCommand(command: { name: string; by: string }): Promise<string>;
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
