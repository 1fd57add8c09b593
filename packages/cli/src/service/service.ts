/** Above the 30 seconds for which a stopping scheduler lets its runs finish. */
export const STOP_TIMEOUT_SECONDS = 60;
export const RESTART_DELAY_SECONDS = 10;

/** What to keep running, whichever manager does it. */
export interface Service {
  /** Letters, digits and hyphens. */
  name: string;
  dir: string;
  /** The program and its arguments. Paths are absolute. */
  command: [string, ...string[]];
  /** The only variable that is passed on, since any other may be a secret. */
  searchPath: string;
  /** The account of a system service. Absent for a service of the user's own. */
  account?: string;
}

export interface Manager {
  /** Where the manager looks for it. */
  pathOf(service: Service): string;
  render(service: Service): string;
  comment(text: string): string;
  /** What starts it, or starts it anew, and what shows its output. Each is a list of words. */
  commandsFor(service: Service, path: string): string[][];
}

/** What a terminal would obey or hide. It is escaped, so that the printed file is the real one. */
export const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
