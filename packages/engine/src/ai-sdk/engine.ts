import type { LanguageModelV3 } from "@ai-sdk/provider";
import { generateText, jsonSchema, type ToolSet, wrapLanguageModel } from "ai";
import type { Assignment, InjectedModel, Thought } from "../engine.js";
import { ModelFailure } from "../model-failure.js";
import type { ModelChoice } from "../providers.js";
import { ABORTED, LAST_STEP_NOTICE, outOfSteps, type Stop } from "../stops.js";
import { callTool, describeUnreadableCall, refusal } from "../tool-call.js";
import { ToolSession } from "../tool-session.js";
import { type Answer, answerMiddleware } from "./answers.js";
import { capMiddleware } from "./cap.js";
import { connect } from "./connect.js";
import { Pricer } from "./pricer.js";
import { retryMiddleware } from "./retry.js";
import { Transcript } from "./transcript.js";

const MAX_EMPTY_ANSWERS = 3;

const AFTER_EMPTY = "Your answer was empty. Carry on: call a tool, or give your answer in words.";
const AFTER_CUT = "That was cut off at the output limit. Answer again, briefly.";
const CUT_CALL = refusal("the call was cut off at the output limit. Write a shorter one.");

/** The tool loop on one model, after `turnsTaken` by others. */
export async function thinkWithSdk(
  choice: ModelChoice | InjectedModel,
  assignment: Assignment,
  turnsTaken: number,
): Promise<Thought> {
  const loop = new ToolLoop(assignment, turnsTaken);
  const stop = await loop.run(choice).catch((error) => stopFor(error, assignment.signal));

  return {
    ...stop,
    ...loop.progress(),
    model: "modelId" in choice ? choice.modelId : choice.model,
  };
}

function stopFor(error: unknown, signal: AbortSignal): Stop {
  if (signal.aborted) {
    return ABORTED;
  }

  if (error instanceof ModelFailure) {
    return { ending: error.ending, error: error.message };
  }

  throw error;
}

/** `generateText` gives nothing back after a failure or an abort, so progress is kept here. */
class ToolLoop {
  private readonly transcript: Transcript;
  private readonly session: ToolSession;
  private hiddenTokens: number;
  private answer: Answer = { text: "", reasoning: "", hasCalls: false };
  private text = "";
  private turns = 0;
  private emptyAnswers = 0;
  private isLastStep = false;

  constructor(
    private readonly assignment: Assignment,
    private readonly turnsTaken: number,
  ) {
    const { resume, prompt, mask, tools, signal } = assignment;
    const earlier = resume?.engine === "ai-sdk" ? resume : undefined;

    this.transcript = new Transcript(earlier?.messages ?? [], mask);
    this.session = new ToolSession(tools, signal);
    this.hiddenTokens = earlier?.hiddenTokens ?? 0;

    this.transcript.addText("user", prompt.trim() || earlier ? prompt : "Begin.");
  }

  progress(): Pick<Thought, "text" | "turns" | "conversation"> {
    const { text, turns, hiddenTokens, transcript } = this;

    return {
      text,
      turns,
      conversation: { engine: "ai-sdk", messages: transcript.messages, hiddenTokens },
    };
  }

  async run(choice: ModelChoice | InjectedModel): Promise<Stop> {
    const model = await this.open(choice);

    while (this.turnsLeft > 0 && !this.isLastStep) {
      await this.generate(model).finally(() => this.session.throwIfHostFailed());
      this.assignment.signal.throwIfAborted();

      const stop = this.conclude(model.modelId);

      if (stop) {
        return stop;
      }
    }

    return outOfSteps(this.assignment.maxTurns);
  }

  private get turnsLeft(): number {
    return this.assignment.maxTurns - this.turnsTaken - this.turns;
  }

  private async open(choice: ModelChoice | InjectedModel): Promise<LanguageModelV3> {
    const { assignment } = this;
    const connection = await connect(choice);
    const pricer = new Pricer(connection, assignment, this.hiddenTokens);

    const onAnswer = (answer: Answer) => {
      this.hiddenTokens = Math.max(0, pricer.correctionTokens);
      this.note(answer);
    };

    return wrapLanguageModel({
      model: connection.model,
      middleware: [
        answerMiddleware(onAnswer),
        retryMiddleware(connection, assignment),
        capMiddleware(connection, pricer, assignment),
      ],
    });
  }

  /** Goes on until an answer calls no tool, a call ends the loop, or the steps run out. */
  private async generate(model: LanguageModelV3): Promise<void> {
    const { assignment, transcript, session } = this;

    await generateText({
      model,
      system: assignment.system || undefined,
      messages: [...transcript.messages],
      tools: toolSetOf(session),
      maxRetries: 0,
      abortSignal: session.signal,
      prepareStep: () => this.prepareStep(),
      stopWhen: () => session.answer !== undefined || this.turnsLeft <= 0,
      onStepFinish: (step) => transcript.addStep(step, (toolName) => this.refusalOf(toolName)),
    });
  }

  /** The choice is never "required": llama.cpp then forbids a model that began in prose to stop. */
  private prepareStep() {
    const messages = [...this.transcript.messages];

    // A run of one step has nothing to report yet, so it keeps its tools.
    this.isLastStep = this.turnsLeft === 1 && this.assignment.maxTurns > 1;

    if (this.isLastStep) {
      // The notice is not kept: a resumed conversation has steps again.
      messages.push({ role: "user", content: [{ type: "text", text: LAST_STEP_NOTICE }] });
    }

    return { messages, toolChoice: this.isLastStep ? ("none" as const) : ("auto" as const) };
  }

  private refusalOf(toolName: string): string {
    return this.answer.cutBy ? CUT_CALL : describeUnreadableCall(this.session.tools, toolName);
  }

  private isEmpty({ text, hasCalls, cutBy }: Answer): boolean {
    return !text && !hasCalls && cutBy !== "budget" && this.assignment.needsAnswer();
  }

  private note(answer: Answer): void {
    const isEmpty = this.isEmpty(answer);

    this.answer = answer;
    this.text = answer.text || this.text;
    this.turns += isEmpty && !this.isLastStep ? 0 : 1;
    this.emptyAnswers += isEmpty ? 1 : 0;

    for (const type of ["reasoning", "text"] as const) {
      if (answer[type] !== "") {
        this.assignment.emit({ type, text: answer[type] });
      }
    }
  }

  /** Gives nothing if the model is to be asked again, or has no steps left. */
  private conclude(modelName: string): Stop | undefined {
    const { answer, session, transcript, emptyAnswers } = this;

    if (session.answer !== undefined) {
      this.text = session.answer;
      transcript.addText("assistant", session.answer);

      return { ending: "finished" };
    }

    if (answer.hasCalls || this.isLastStep) {
      return undefined;
    }

    if (answer.cutBy === "budget") {
      return { ending: "out_of_budget", error: "Out of budget: the answer was cut short to fit." };
    }

    if (emptyAnswers >= MAX_EMPTY_ANSWERS) {
      return {
        ending: "failed",
        error: `${modelName} ended without an answer, ${emptyAnswers} times.`,
      };
    }

    // The same request would get the same answer.
    if (answer.cutBy || this.isEmpty(answer)) {
      transcript.addText("user", answer.cutBy ? AFTER_CUT : AFTER_EMPTY);

      return undefined;
    }

    this.text = answer.text;

    return { ending: "finished" };
  }
}

/** It has no prototype, in which the SDK would find a tool named `constructor`. */
function toolSetOf({ tools, signal }: ToolSession): ToolSet {
  const toolSet: ToolSet = Object.create(null);

  for (const { name, description, inputSchema } of tools) {
    toolSet[name] = {
      description,
      inputSchema: jsonSchema(inputSchema),
      execute: async (input) => (await callTool(tools, { toolName: name, input }, signal)).text,
    };
  }

  return toolSet;
}
