import { expect, it } from "vitest";
import { createSite, line } from "./support.js";

it("titles an incident by its exception, not by the framework's line ahead of it", async () => {
  const site = await createSite();

  await site.tick();

  site.log(
    "app.log",
    line(`ERROR app: Exception on /polls/15 [GET]
Traceback (most recent call last):
  File "/srv/polls/app.py", line 14, in poll
    return str(sum(votes) / len(votes))
ZeroDivisionError: division by zero`),
    { times: 15 },
  );
  await site.tick();

  expect(await site.watch.incidents()).toMatchObject([
    { title: "ZeroDivisionError: division by zero" },
  ]);
});
