import { once } from "node:events";
import { createServer } from "node:http";

export const MODEL_ANSWER = "The payment service is timing out.";

const COMPLETION = {
  choices: [{ message: { role: "assistant", content: MODEL_ANSWER }, finish_reason: "stop" }],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
};

const ANTHROPIC_MESSAGE = {
  type: "message",
  content: [{ type: "text", text: MODEL_ANSWER }],
  stop_reason: "end_turn",
  usage: { input_tokens: 100, output_tokens: 10 },
};

const SENT_MESSAGE = { ok: true, result: { message_id: 1 } };

/** Just enough of a model and of Telegram to show that their clients load, and an empty registry. */
export async function startFakes() {
  /** @type {string[]} */
  const registryRequests = [];

  const server = createServer(({ url = "" }, response) => {
    response.setHeader("content-type", "application/json");

    if (url === "/v1/chat/completions") {
      response.end(JSON.stringify(COMPLETION));
    } else if (url === "/v1/messages") {
      response.end(JSON.stringify(ANTHROPIC_MESSAGE));
    } else if (url.endsWith("/sendMessage")) {
      response.end(JSON.stringify(SENT_MESSAGE));
    } else {
      registryRequests.push(url);
      response.writeHead(404).end("{}");
    }
  });

  await once(server.listen(0, "127.0.0.1"), "listening");

  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  return {
    url: `http://127.0.0.1:${port}`,
    registryRequests,
    close: () => once(server.close(), "close"),
  };
}
