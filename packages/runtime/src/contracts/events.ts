import type { EngineEvent } from "@watch/engine";
import type { Allocation, RunStatus, Trigger, Verdict, Verification } from "./run.js";

export type ScriptAuthor = "probe" | "model" | "owner";

/** Long arguments and results are shortened. */
export type EventBody =
  | { type: "run_started"; trigger: Trigger; late: boolean }
  | { type: "verified"; when: "before" | "after"; verification: Verification }
  | { type: "script_started"; author: ScriptAuthor; code: string }
  | { type: "call"; name: string; args: string; ok: boolean; result: string; duration_ms: number }
  | { type: "output"; text: string }
  | { type: "script_finished"; ok: boolean; result: string; duration_ms: number }
  | { type: "allocation"; allocation: Allocation }
  | {
      type: "model_call";
      model: string;
      /** Null when the price is unknown. */
      cost_usd: number | null;
      input_tokens: number;
      output_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      reasoning_tokens: number;
      duration_ms: number;
    }
  | EngineEvent
  | {
      type: "run_finished";
      status: RunStatus;
      verdict: Verdict | null;
      error: string | null;
      cost_usd: number | null;
      duration_ms: number;
    }
  | {
      type: "delivery";
      channel: string;
      state: "sent" | "pending" | "refused";
      error: string | null;
    };

/** Every text is masked. `run_id` and `agent` are null for what the scheduler itself says. */
export type WatchEvent = EventBody & { at: string; run_id: string | null; agent: string | null };

export type Listener = (event: WatchEvent) => void;
