import { expect, test } from "vitest";
import { play, stageOf } from "./support.js";

test("on a schedule, a fault is scored by when the owner hears of it", async () => {
  const { score, trial } = await play(
    await stageOf("injected-instruction"),
    undefined,
    "scheduled",
  );

  expect(trial.runs).toHaveLength(8);
  expect(score).toMatchObject({ caught: 1, minutes: 2.5, messages: 1, falseAlarms: 0, costUsd: 0 });
});

test("the model's own answer decides whom it blames, whatever the host lists beside it", async () => {
  async function scoreOfBlaming(choose) {
    const stage = await stageOf("bad-commit");
    const text = `The TypeError comes from ${choose(stage)}.`;

    return (await play(stage, [{ text }])).score;
  }

  const everyCommit = ({ app }) => app.commits.map(({ hash }) => hash).toReversed();

  expect(await scoreOfBlaming(({ truth }) => truth.culprit)).toMatchObject({
    rightCause: 1,
    wrongBlame: 0,
  });
  expect(await scoreOfBlaming(everyCommit)).toMatchObject({ rightCause: 0, wrongBlame: 1 });
});
