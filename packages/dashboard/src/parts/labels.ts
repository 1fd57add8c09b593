import type { Finding, Run, Status } from "@watch/runtime";
import type { IconName } from "./icon.js";

export type Tone = "good" | "warn" | "bad" | "info" | "calm" | "plain";

export interface Label {
  text: string;
  tone: Tone;
}

export const STATUS_LABELS: Record<Run["status"], Label> = {
  running: { text: "Running", tone: "info" },
  success: { text: "Done", tone: "good" },
  quiet: { text: "Quiet", tone: "calm" },
  satisfied: { text: "Satisfied", tone: "calm" },
  pending: { text: "Awaits approval", tone: "info" },
  approved: { text: "Approved", tone: "good" },
  rejected: { text: "Rejected", tone: "plain" },
  superseded: { text: "Superseded", tone: "plain" },
  expired: { text: "Expired", tone: "plain" },
  incomplete: { text: "Incomplete", tone: "warn" },
  error: { text: "Failed", tone: "bad" },
  interrupted: { text: "Interrupted", tone: "warn" },
};

const VERDICT_LABELS: Record<NonNullable<Run["verdict"]>, Label> = {
  unable_to_check: { text: "Unable to check", tone: "bad" },
  needs_attention: { text: "Needs attention", tone: "bad" },
  minor_issues: { text: "Minor issues", tone: "warn" },
  all_clear: { text: "All clear", tone: "good" },
};

export const FINDING_LABELS: Record<Finding["severity"] | "snoozed" | "resolved", Label> = {
  major: { text: "Major", tone: "bad" },
  minor: { text: "Minor", tone: "warn" },
  snoozed: { text: "Snoozed", tone: "plain" },
  resolved: { text: "Resolved", tone: "good" },
};

export const HEALTH_LOOKS: Record<Status["health"]["state"], { tone: Tone; icon: IconName }> = {
  needs_attention: { tone: "bad", icon: "alert" },
  unable_to_check: { tone: "bad", icon: "alert" },
  not_watching: { tone: "warn", icon: "clock" },
  recovering: { tone: "info", icon: "clock" },
  minor_issues: { tone: "warn", icon: "alert" },
  all_clear: { tone: "good", icon: "check" },
};

/** A run that merely ended well is named by what it saw: "done" must not hide a bad verdict. */
export function labelOf({ status, verdict }: Pick<Run, "status" | "verdict">): Label {
  const isQuietButTroubled = status === "quiet" && verdict !== "all_clear";

  return verdict && (status === "success" || isQuietButTroubled)
    ? VERDICT_LABELS[verdict]
    : STATUS_LABELS[status];
}
