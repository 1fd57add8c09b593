/** The service's own state. It lives in memory, where no built-in function could see it. */
export class MailQueue {
  /** @type {{ to: string, state: "sent" | "bounced" }[]} */
  #mails = [];

  /**
   * Stands in for sending: an address without an `@` bounces.
   * @param {string} to
   */
  add(to) {
    this.#mails.push({ to, state: to.includes("@") ? "sent" : "bounced" });

    return this.#mails.at(-1);
  }

  /** @param {number} count */
  latest(count) {
    return this.#mails.slice(-count);
  }
}
