import type { Figure, SuiteOptions } from "../../suite.js";
import { INCIDENTS, STEPS } from "./application.js";
import { simulateWeek } from "./simulate.js";

const MAX_WAKE_SHARE = 0.02;
const MAX_MESSAGES = 20;

export default async function* week({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  const ours = await simulateWeek(scratchDir());

  const caughtAtOnce = INCIDENTS.filter(
    ({ step, sign }) =>
      ours.messages.find(({ markdown }) => markdown.includes(sign))?.step === step,
  );

  yield {
    name: "incidents reported by the first run after they start",
    measured: `${caughtAtOnce.length} of ${INCIDENTS.length}`,
    target: { text: "all", met: caughtAtOnce.length === INCIDENTS.length },
  };

  yield {
    name: `messages in a week of ${STEPS} runs`,
    measured: String(ours.messages.length),
    target: { text: `at most ${MAX_MESSAGES}`, met: ours.messages.length <= MAX_MESSAGES },
  };

  const share = ours.wakes / STEPS;

  yield {
    name: "runs that woke the model",
    measured: `${ours.wakes}, or ${(100 * share).toFixed(1)}%`,
    target: { text: `at most ${100 * MAX_WAKE_SHARE}%`, met: share <= MAX_WAKE_SHARE },
  };
}
