import { demand, type FakeService, retryAfterHeader, startFakeService } from "./fake-service.js";

const PATH = "/services/T0FAKE000/B0FAKE000/fakeSlackWebhookSecret00";
const MAX_TEXT_CHARS = 4000;
const MAX_BLOCKS = 50;
const MAX_CHARS_BY_BLOCK: Record<string, number> = { header: 150, section: 3000 };
const CONTAINERS = ["rich_text_section", "rich_text_quote", "rich_text_preformatted"];

const DESCRIPTIONS: Record<number, string> = {
  400: "invalid_payload",
  403: "action_prohibited",
  404: "channel_not_found",
  410: "channel_is_archived",
  429: "rate_limited",
};

interface Element {
  type: string;
  text?: string;
  url?: string;
  style?: Record<string, boolean>;
}

export interface SlackBlock {
  type: string;
  text?: { type: string; text: string; verbatim?: boolean };
  elements?: { type: string; elements: Element[] }[];
}

export interface SlackMessage {
  /** What the reader sees: each block on its own lines. */
  text: string;
  blocks: SlackBlock[];
  links: string[];
  /** Whom Slack would notify. */
  mentions: string[];
}

export interface FakeSlack extends FakeService {
  webhookUrl: string;
  messages: SlackMessage[];
}

/** A strict incoming webhook on loopback. With `now`, it also allows only one message a second. */
export async function startFakeSlack({ now }: { now?(): number } = {}): Promise<FakeSlack> {
  const messages: SlackMessage[] = [];
  let lastAt = Number.NEGATIVE_INFINITY;

  const { origin, ...service } = await startFakeService({
    isSend: () => true,

    answer({ path, body }) {
      demand(path === PATH, "no_service", 404);

      if (!body.text && !body.blocks) {
        return { status: 400, body: "no_text" };
      }

      const message = readMessage(body);

      if (now && now() - lastAt < 1000) {
        return { status: 429, body: "rate_limited", headers: { "retry-after": "1" } };
      }

      lastAt = now?.() ?? lastAt;
      messages.push(message);

      return { status: 200, body: "ok" };
    },

    refuse: (refusal, echo) => ({
      status: refusal.status,
      body: (refusal.description ?? DESCRIPTIONS[refusal.status] ?? "rollup_error") + echo,
      headers: retryAfterHeader(refusal),
    }),
  });

  return { ...service, webhookUrl: origin + PATH, messages };
}

function readMessage({ text = "", blocks = [] }: { text?: string; blocks?: SlackBlock[] }) {
  demand(text.length <= MAX_TEXT_CHARS, "msg_too_long");
  demand(blocks.length <= MAX_BLOCKS, "invalid_blocks");

  const elements = blocks.flatMap((block) => block.elements ?? []).flatMap((box) => box.elements);
  const parsed = [text, ...blocks.map(({ text }) => (text?.type === "mrkdwn" ? text.text : ""))];

  return {
    text: blocks.length > 0 ? blocks.map(textOf).join("\n") : text,
    blocks,
    links: elements.flatMap((element) => element.url ?? []),
    mentions: [
      ...(parsed.join("\n").match(/<[!@#][^>]*>|(?<!\w)@(?:here|channel|everyone)\b/g) ?? []),
      ...elements.map(({ type }) => type).filter((type) => type !== "text" && type !== "link"),
    ],
  };
}

function textOf({ type, text, elements = [] }: SlackBlock): string {
  if (type !== "rich_text") {
    demand(text?.text && text.text.length <= (MAX_CHARS_BY_BLOCK[type] ?? 0), "invalid_blocks");

    return text.text;
  }

  const isValid = (box: { type: string; elements: Element[] }) =>
    CONTAINERS.includes(box.type) && box.elements.every((element) => element.text !== "");

  demand(elements.length > 0 && elements.every(isValid), "invalid_blocks");

  return elements.flatMap((box) => box.elements.map((element) => element.text)).join("");
}
