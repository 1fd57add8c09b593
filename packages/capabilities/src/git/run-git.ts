const TIMEOUT_MS = 30_000;

/**
 * A repository's own settings can name programs. These turn off each way to start one, and no
 * command here looks at the working tree, where filters would run. That makes it safe to read
 * a repository that belongs to another user, as a deployed one often does.
 */
const SETTINGS = [
  ...["core.fsmonitor=false", "core.hooksPath=/dev/null", "diff.autoRefreshIndex=false"],
  ...["log.showSignature=false", "log.mailmap=false", "log.follow=false", "log.showRoot=true"],
  ...["diff.relative=false", "diff.suppressBlankEmpty=false", "diff.orderFile=/dev/null"],
  ...["i18n.logOutputEncoding=UTF-8", "safe.directory=*"],
];

const ENVIRONMENT = {
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "",
  GIT_TERMINAL_PROMPT: "0",
  LC_ALL: "C",
};

interface GitOptions {
  cwd: string;
  env: Readonly<Record<string, string>>;
  signal: AbortSignal;
  /** Git is stopped once it has printed more. */
  maxBytes: number;
}

export interface GitResult {
  /** Absent when git did not run to its end. */
  code?: number;
  output: string;
  /** Why it failed, if it did. */
  failure: string;
  isTooLarge?: boolean;
}

/** Throws only the signal's reason. Nothing that it gives is masked. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { simpleGit } = await import("simple-git");
  const env = { ...options.env, ...ENVIRONMENT };
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  const overflow = new AbortController();
  let code: number | undefined;
  let bytes = 0;

  try {
    const output = await simpleGit({
      baseDir: options.cwd,
      config: SETTINGS,
      // These are refused by name, though our values are the ones that turn programs off.
      allowConfig: SETTINGS.map((setting) => setting.replace(/=.*/, "")),
      allowEnvironment: Object.keys(env),
      strict: true,
      abort: AbortSignal.any([options.signal, deadline, overflow.signal]),
      // By default, output that trails the exit by 50 ms is lost.
      completion: { onExit: false },
      // By default a silent failure is a success, and an error quotes the output, secrets and all.
      errors(error, { exitCode, stdErr }) {
        const reason = Buffer.concat(stdErr).toString().trim() || `git ended with ${exitCode}`;

        code = exitCode ?? undefined;

        return exitCode === 0 ? error : new Error(reason);
      },
    })
      .env(env)
      .outputHandler((_command, stdout) =>
        stdout.on("data", (chunk: Buffer) => {
          bytes += chunk.length;

          if (bytes > options.maxBytes) {
            overflow.abort();
          }
        }),
      )
      .raw(["--no-pager", "--no-optional-locks", ...args]);

    return { code, output, failure: "" };
  } catch (error) {
    options.signal.throwIfAborted();

    if (deadline.aborted) {
      return { output: "", failure: `git took over ${TIMEOUT_MS / 1000} s` };
    }

    const { message } = error as Error;
    const failure = message.includes("spawn git ENOENT") ? "git is not installed" : message;

    return { code, output: "", failure, isTooLarge: overflow.signal.aborted };
  }
}
