export type Stack = "laravel" | "django" | "rails" | "node" | "docker";

/** What a status command printed. An exit code other than 0 is an answer too. */
export interface Answer {
  code: number;
  output: string;
}

/** Throws `unreadable` when it gives no answer. */
export type Command = (signal: AbortSignal) => Promise<Answer>;

/** The watched application, as a stack gets it to detect itself and make its commands. */
export interface Application {
  /** Its folder, as an absolute path. */
  root: string;
  env: Readonly<Record<string, string>>;
  /** Where a daemon for one user may be: under root the home of the folder's owner, then our own. */
  homes(): string[];
  /** The absolute path of the first of these that exists. They may be relative to the application. */
  findFile(...paths: string[]): string | undefined;
  isOnPath(program: string): boolean;
  /** Unmasked. Undefined if it cannot be read. */
  readText(path: string): Promise<string | undefined>;
  /** A fixed argument list, run in the application's folder with no shell. */
  program(argv: readonly string[], options?: CommandOptions): Command;
}

export interface CommandOptions {
  env?: Readonly<Record<string, string>>;
  /** It gets the variables, such as `RAILS_ENV`, that choose these stacks' settings. */
  stacks?: readonly Stack[];
  /** Root runs it as this folder's owner, so that it leaves no file there that the owner cannot write. */
  asOwnerOf?: string;
  /** Gives up to 16 MB, unmasked, for a command that keeps only a few fields of it. */
  isRaw?: boolean;
}
