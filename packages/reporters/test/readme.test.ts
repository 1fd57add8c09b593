import { runReadmeExample } from "@watch/testing/readme";
import { expect, it } from "vitest";
import { telegram, textsOf } from "./support/channels.js";

it("runs the README's example", async () => {
  const { fake } = await telegram();

  const printed = await runReadmeExample(new URL("..", import.meta.url), {
    BOT_TOKEN: fake.botToken,
    CHAT_ID: "7",
    TELEGRAM_API_ROOT: fake.apiRoot,
  });

  expect(printed).toBe("delivered\n");
  expect(textsOf(fake)).toEqual(["web-1\n\nDisk is 91% full\n\n• /var/log holds 38 GB"]);
});
