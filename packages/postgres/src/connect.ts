import pg from "pg";
import { readTarget, type Ssl, type Target } from "./ssl-modes.js";

/** SQLSTATE of a login that `pg_hba.conf` does not admit, which may depend on encryption. */
const NOT_ADMITTED = "28000";

function lacksTls({ message, code = "" }: NodeJS.ErrnoException): boolean {
  return message.includes("does not support SSL") || code.startsWith("ERR_SSL_");
}

async function tryInTurn<Connection>(
  [first, second]: Target["attempts"],
  connect: (ssl: Ssl) => Promise<Connection>,
): Promise<Connection> {
  return connect(first).catch((refusal: NodeJS.ErrnoException) => {
    if (second === undefined || !(lacksTls(refusal) || refusal.code === NOT_ADMITTED)) {
      throw refusal;
    }

    return connect(second).catch((error) => {
      throw lacksTls(error) ? refusal : error;
    });
  });
}

/** One connection, which is dropped when the signal fires. Its loss shows in its queries. */
export async function connectClient(
  url: string,
  config: pg.ClientConfig,
  signal: AbortSignal,
): Promise<pg.Client> {
  const { connectionString, attempts } = readTarget(url);

  return tryInTurn(attempts, async (ssl) => {
    const client = new pg.Client({ ...config, connectionString, ssl });
    const drop = (): unknown => client.connection.stream.destroy();

    signal.throwIfAborted();
    signal.addEventListener("abort", drop);
    client.on("error", () => {}).on("end", () => signal.removeEventListener("abort", drop));

    await client.connect().catch((error) => {
      drop();

      throw error;
    });

    return client;
  });
}

type Callback = Parameters<pg.Pool["connect"]>[0];

/** Keeps to the kind of connection that worked last, until the server refuses it. */
export class Pool extends pg.Pool {
  #target: Target | undefined;

  constructor(
    private readonly url: string,
    config: pg.PoolConfig,
  ) {
    super(config);
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Callback): void;
  override connect(callback?: Callback): Promise<pg.PoolClient> | undefined {
    if (!callback) {
      return this.#connect();
    }

    this.#connect().then(
      (client) => callback(undefined, client, client.release),
      (error) => callback(error, undefined, () => {}),
    );

    return undefined;
  }

  async #connect(): Promise<pg.PoolClient> {
    this.#target ??= readTarget(this.url);

    const { connectionString, attempts } = this.#target;
    const [first, second] = attempts;
    const isSecondInUse = second !== undefined && this.options.ssl === second;

    return tryInTurn(isSecondInUse ? [second, first] : attempts, (ssl) => {
      Object.assign(this.options, { connectionString, ssl });

      return super.connect();
    });
  }
}
