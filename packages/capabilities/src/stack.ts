export type Stack = "laravel" | "django" | "rails" | "node" | "docker";

/** Throws `unreadable` when it gives no answer. An exit code other than 0 is an answer. */
export type Command = (signal: AbortSignal) => Promise<{ code: number; output: string }>;

export interface CommandOptions {
  /** Whose selectors it gets. */
  stacks?: readonly Stack[];
  /** Further variables. */
  env?: Readonly<Record<string, string>>;
  /** Root runs it as this folder's owner, so that it leaves no file there that the owner cannot write. */
  asOwnerOf?: string;
  /** Gives up to 16 MB, unmasked, to a command that keeps only a few fields of it. */
  isRaw?: boolean;
}

export interface Application {
  root: string;
  env: Readonly<Record<string, string>>;
  homes(): string[];
  findFile(...paths: string[]): string | undefined;
  isOnPath(program: string): boolean;
  readText(path: string): Promise<string | undefined>;
  program(argv: readonly string[], options?: CommandOptions): Command;
}

/** Detects a stack and gives its read-only commands by name. `@watch/checks` has one for each. */
export type StackCommands = (application: Application) => Record<string, Command>;
