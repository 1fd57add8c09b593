import { describe, expect, it } from "vitest";
import { HOUR, inTurn } from "../watch/world.js";
import { CRASH, cart, createShop } from "./support.js";

describe("a deploy", () => {
  it("wakes the model once, with every patch since it last looked, and sends nothing", async () => {
    const shop = await createShop();

    shop.commit("Reword", { "README.md": "Hello", "public/about.html": "<p>Us</p>" });
    await shop.tick();
    expect(shop.prompts()).toEqual([]);

    // Written long before they are deployed.
    shop.commit("First", { "src/a.js": "const first = 1;\n" }, 200 * HOUR);
    shop.commit("Second", { "src/b.js": "const second = 2;\n" }, 100 * HOUR);
    await shop.tick(2);
    shop.commit("Third", { "src/c.js": "const third = 3;\n" });
    await shop.tick(2);

    const [both, third, ...more] = shop.prompts();

    expect(both).toMatch(/woken to review a deploy[\s\S]*\+const first[\s\S]*\+const second/);
    expect(third).toContain("+const third");
    expect(third).not.toContain("const second");
    expect([more, shop.sent]).toEqual([[], []]);
  });

  it("is told only if the review raises a finding", async () => {
    const shop = await createShop();

    shop.answer = () => ({ text: "I read the patch, and it looks fine." });
    shop.commit("First", { "src/a.js": "a();\n" });
    await shop.tick();
    expect([shop.prompts().length, shop.sent]).toEqual([1, []]);

    shop.answer = () => ({
      lua: "watch.finish{findings={{key='open', title='The admin page is open', severity='major'}}}",
    });
    shop.commit("Second", { "src/b.js": "b();\n" });
    await shop.tick();
    expect(shop.titles()).toEqual(["🔴 Opened: The admin page is open"]);
  });

  it("leaves the hour's last wake for an incident, and is reviewed later", async () => {
    const shop = await createShop();

    for (const name of ["a", "b", "c", "d", "e"]) {
      shop.commit(name, { [`src/${name}.js`]: `${name}_was_added();\n` });
      await shop.tick();
    }

    expect(shop.prompts()).toHaveLength(3);

    shop.log("ERROR The mailer gave up");
    await shop.tick();
    expect(shop.prompts()[3]).toMatch(/mailer gave up[\s\S]*d_was_added[\s\S]*e_was_added/);
  });

  it("waits out a quiet window, and a model that fails", async () => {
    const shop = await createShop();
    const { answer } = shop;

    await shop.watch.quiet("12m");
    shop.commit("First", { "src/a.js": "const first = 1;\n" });
    await shop.tick(3);
    expect(shop.prompts()).toEqual([]);

    shop.answer = () => ({ status: 400 });
    await shop.tick();
    shop.answer = answer;
    await shop.tick(3);

    expect(shop.prompts().map((prompt) => prompt.includes("+const first"))).toEqual([true, true]);
  });

  it("is reviewed after a rollback too", async () => {
    const shop = await createShop();

    shop.commit("Fix", { "src/cart.js": cart("return guard(items);") });
    await shop.tick();
    shop.git("reset", "--hard", "HEAD~1");
    await shop.tick();

    expect(shop.prompts()[1]).toContain("-  return guard(items);");
  });

  it("spends nothing beyond the day's budget", async () => {
    const shop = await createShop({ settings: { daily_budget: 0.000001 } });

    shop.commit("First", { "src/a.js": "a();\n" });
    await shop.tick(2);

    expect(shop.model.requests).toEqual([]);
  });
});

it("a new kind of warning wakes the model once, and a known one or a visitor's does not", async () => {
  const shop = await createShop({ history: [["WARNING Cache 3 is cold", 50 * HOUR]] });

  shop.log("WARNING Cache 7 is cold");
  shop.log("WARNING Not Found: /wp-login.php");
  await shop.tick();
  expect(shop.prompts()).toEqual([]);

  shop.log("WARNING Replica is 40 s behind");
  await shop.tick();
  shop.log("WARNING Replica is 45 s behind");
  await shop.tick();

  expect(shop.prompts()).toEqual([expect.stringMatching(/warning, new, 1 ×.*\n.*is 40 s behind/)]);
  expect(shop.sent).toEqual([]);
});

it("a health agent that reads for itself and ends in the older way keeps working", async () => {
  const agent =
    "---\nschedule: 5m\nprobe: builtin:health\n---\nBegin with the warnings and changes.";
  const shop = await createShop({ agent });
  const lua =
    "watch.logs('**/*.log', {level='warning', since='1d'}) watch.git_diff() watch.all_clear()";

  shop.answer = inTurn(lua, "All is well.");
  shop.commit("First", { "src/a.js": "const first = 1;\n" });

  expect(await shop.tick(2)).toMatchObject([
    { verdict: "all_clear", turns: 2 },
    { status: "quiet" },
  ]);
  expect(shop.prompts()).toEqual([expect.stringContaining("+const first")]);
  expect(shop.sent).toEqual([]);
});

it("a quiet look gathers no briefing", async () => {
  const shop = await createShop();
  const calls = [];

  shop.watch.on((event) => event.type === "call" && calls.push(event.name));
  await shop.tick();
  expect(calls.toSorted()).toEqual(["git_changes", "logs", "system_metrics"]);

  shop.log(CRASH);
  await shop.tick();
  expect(calls).toContain("read_file");
});

it("a warning that the model raised is no second incident when it persists", async () => {
  const shop = await createShop({ history: [["INFO Started", 50 * HOUR]] });

  shop.answer = ({ prompt }) => ({
    lua: `watch.finish{findings={{key='${/key=(warning:\w+)/.exec(prompt)?.[1]}', title='The replica lags', severity='minor'}}}`,
  });

  for (let look = 0; look < 8; look++) {
    shop.log(`WARNING Replica is ${look} s behind`);
    await shop.tick();
  }

  expect(await shop.watch.findings()).toMatchObject([{ source: "probe" }]);
  expect(shop.titles()).toEqual(["🟡 Opened: The replica lags"]);
});
