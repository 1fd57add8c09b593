import type { Incident, Watch, WatchOptions } from "@watch/runtime";

type Reporter = NonNullable<WatchOptions["reporters"]>[number];
type Message = Parameters<Reporter["send"]>[0];

export interface Received {
  at: number;
  title: string;
  markdown: string;
  hasFindings: boolean;
}

/** One thing that the owner was told. What the host says and what the model says are kept apart. */
export interface Claim {
  at: number;
  text: string;
  /** A finding's. */
  key?: string;
  /** The part that may accuse a commit. The host's mention of the last deploy does not. */
  blame: string;
}

function claimsOf(
  { title, place, findings, suspects, explanation }: Incident,
  at: number,
): Claim[] {
  const suspect = suspects[0]?.commit ?? "";

  return [
    ...findings.map(({ key, source, ...finding }) => {
      const text = `${finding.title}\n${finding.detail}`;

      return source === "model"
        ? { at, key, text, blame: text }
        : { at, key, text: [text, place, suspect].join("\n"), blame: suspect };
    }),
    ...(explanation ? [{ at, text: `${title}\n${explanation}`, blame: explanation }] : []),
  ];
}

/** The owner's phone. Only what reaches it is scored. */
export class Inbox implements Reporter {
  readonly name = "phone";
  readonly messages: Received[] = [];
  readonly claims: Claim[] = [];
  readonly #unread: Message[] = [];

  async send(message: Message): ReturnType<Reporter["send"]> {
    this.#unread.push(message);

    return { status: "delivered", recipients: [], notes: [] };
  }

  /** Takes in what has come since the last time, with each incident as it is now. */
  async read(watch: Watch, at: number): Promise<void> {
    for (const { title = "", markdown, incident, data } of this.#unread.splice(0)) {
      const [notice] = (data as { changes?: { key: string }[] } | undefined)?.changes ?? [];
      const claims = incident
        ? claimsOf(await watch.incident(incident.id), at)
        : [{ at, key: notice?.key, text: markdown, blame: markdown }];

      this.messages.push({ at, title, markdown, hasFindings: Boolean(incident ?? notice) });
      this.claims.push(...claims);
    }
  }
}
