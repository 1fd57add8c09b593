import type { Check } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { lines, paragraphs, plural } from "../views/format.js";

interface DoctorOptions {
  spend?: boolean;
  send?: boolean;
}

const AREA_WIDTH = 11;

const MARKS = {
  ok: { sign: "✓", tint: "green" },
  warning: { sign: "!", tint: "yellow" },
  failed: { sign: "✗", tint: "red" },
  skipped: { sign: "-", tint: "dim" },
} as const;

function describeCheck({ area, status, message, remedy }: Check, screen: Screen): string {
  const { sign, tint } = MARKS[status];
  const lead = `${screen.color[tint](sign)} ${area.padEnd(AREA_WIDTH)}`;

  return status === "skipped"
    ? screen.wrap(`${message} ${remedy}`, lead)
    : lines(
        screen.wrap(message, lead),
        remedy && screen.wrap(remedy, "→ ".padStart(AREA_WIDTH + 4)),
      );
}

function describeChecks(checks: Check[], { spend, send }: DoctorOptions, screen: Screen): string {
  const countOf = (wanted: Check["status"]): number =>
    checks.filter(({ status }) => status === wanted).length;

  return paragraphs(
    lines(...checks.map((check) => describeCheck(check, screen))),
    lines(
      `${plural(countOf("failed"), "failure")}, ${plural(countOf("warning"), "warning")}.`,
      !spend && screen.color.dim("--spend calls each model once."),
      !send && screen.color.dim("--send puts a test message on each channel."),
    ),
  );
}

export function doctor(program: Command): void {
  program
    .command("doctor")
    .description("check the set-up, and say how to put it right")
    .option("--spend", "call each model once, which is booked like any run")
    .option("--send", "send a test message on each channel")
    .action(
      action(async (session, options: DoctorOptions) => {
        const { diagnose } = await import("@watch/runtime");
        const { dir, settings } = session;

        // Only a paid call has anything to put in order before the process ends.
        const signal = options.spend ? session.interruption() : undefined;
        const checks = await diagnose({ dir, settings, signal, ...options });

        session.print(checks, (safe, screen) => describeChecks(safe, options, screen));
        session.failIf(
          checks.some(({ status }) => status === "failed") || Boolean(signal?.aborted),
        );
      }),
    );
}
