const MAX_MESSAGES = 100;

/** A reporter that keeps the latest messages for the service's own admin page. */
export function createInbox() {
  /** @type {import("@watch/runtime").Message[]} */
  const messages = [];

  /** @type {import("@watch/runtime").Reporter} */
  const reporter = {
    name: "inbox",
    async send({ title, markdown, urgent }) {
      messages.unshift({ title, markdown, urgent });
      messages.splice(MAX_MESSAGES);

      return { status: "delivered", recipients: [], notes: [] };
    },
  };

  return { messages, reporter };
}
