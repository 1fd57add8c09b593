import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { serveOnLoopback } from "./loopback.js";

export interface ServiceRequest {
  httpMethod: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  rawBody: string;
  /** The JSON body, a form's fields with its files as bytes, or an empty object. */
  body: Record<string, unknown>;
}

export interface Reply {
  status: number;
  /** A string is sent as it is, anything else as JSON. */
  body: unknown;
  headers?: Record<string, string>;
}

export interface Refusal {
  status: number;
  /** Default: what the service says with this status. */
  description?: string;
  retryAfterSeconds?: number;
  /** Repeats the request's path and authorization in the description. */
  echoPath?: boolean;
}

/** `drop` cuts the connection. `drop-answer` accepts the request first. `hang` never answers. */
export type Fault = "drop" | "drop-answer" | "hang" | Refusal;

export type FaultRule = (request: ServiceRequest) => Fault | false | undefined;

export interface FakeService {
  /** Every request, refused or not. */
  requests: ServiceRequest[];
  /** Why requests broke the service's rules. Scripted faults are not listed. */
  violations: string[];
  /** Fails the next `times` attempts to send, after letting `after` of them through. */
  failNext(fault: Fault, options?: { times?: number; after?: number }): void;
  /** Asks `rule` about every request from now on. */
  failWhen(rule: FaultRule): void;
  /** Ends all scripted faults. */
  recover(): void;
  close(): Promise<void>;
}

/** Thrown by a fake for a request that the real service would refuse or mangle. */
export class Violation extends Error {
  readonly status: number;

  constructor(description: string, status = 400) {
    super(description);
    this.status = status;
  }
}

export function demand(condition: unknown, description: string, status = 400): asserts condition {
  if (!condition) {
    throw new Violation(description, status);
  }
}

interface Behaviour {
  /** Whether `failNext` counts this request. */
  isSend(request: ServiceRequest): boolean;
  /** `gone` aborts when the client hangs up. */
  answer(request: ServiceRequest, gone: AbortSignal): Reply | Promise<Reply>;
  refuse(refusal: Refusal, echo: string): Reply;
}

/** A loopback server with scripted faults in front of a service's behaviour. */
export async function startFakeService(
  behaviour: Behaviour,
): Promise<FakeService & { origin: string }> {
  const requests: ServiceRequest[] = [];
  const violations: string[] = [];
  let queued: (Fault | undefined)[] = [];
  let rules: FaultRule[] = [];

  function faultFor(request: ServiceRequest): Fault | undefined {
    const next = behaviour.isSend(request) ? queued.shift() : undefined;

    return next ?? (rules.map((rule) => rule(request)).find(Boolean) || undefined);
  }

  async function answer(request: ServiceRequest, response: ServerResponse): Promise<Reply> {
    const gone = new AbortController();
    response.on("close", () => gone.abort());

    try {
      return await behaviour.answer(request, gone.signal);
    } catch (error) {
      const status = error instanceof Violation ? error.status : 400;
      const description = (error as Error).message;

      violations.push(description);

      return behaviour.refuse({ status, description }, "");
    }
  }

  async function serve(request: ServiceRequest, response: ServerResponse): Promise<void> {
    requests.push(request);

    const fault = faultFor(request);

    if (fault === undefined) {
      write(response, await answer(request, response));
    } else if (typeof fault === "object") {
      const echo = ` at ${request.path} ${request.headers.authorization ?? ""}`.trimEnd();

      write(response, behaviour.refuse(fault, fault.echoPath ? echo : ""));
    } else if (fault !== "hang") {
      if (fault === "drop-answer") {
        await answer(request, response);
      }

      response.destroy();
    }
  }

  const server = await serveOnLoopback(async (incoming, response) => {
    const { method: httpMethod = "", url: path = "", headers } = incoming;

    try {
      const bytes = await buffer(incoming);
      const body = await parseBody(bytes, headers["content-type"]);

      await serve({ httpMethod, path, headers, rawBody: bytes.toString(), body }, response);
    } catch {
      // The client died in the middle of its request.
      response.destroy();
    }
  });

  return {
    origin: server.url,
    requests,
    violations,
    close: server.close,

    failNext(fault, { times = 1, after = 0 } = {}) {
      queued.push(...Array(after).fill(undefined), ...Array(times).fill(fault));
    },

    failWhen(rule) {
      rules.push(rule);
    },

    recover() {
      queued = [];
      rules = [];
    },
  };
}

async function parseBody(bytes: Buffer, type = ""): Promise<ServiceRequest["body"]> {
  if (!type.startsWith("multipart/form-data")) {
    return JSON.parse(bytes.toString() || "{}");
  }

  const boundary = `--${type.split("boundary=")[1]}`;
  const parts = bytes.toString("latin1").split(boundary).slice(1, -1);

  return Object.fromEntries(
    parts.map((part) => {
      const [, head = "", content = ""] = /^(.*?)\r\n\r\n(.*)\r\n$/s.exec(part) ?? [];
      const value = Buffer.from(content, "latin1");

      return [/name="(.*?)"/.exec(head)?.[1], /filename=/.test(head) ? value : value.toString()];
    }),
  );
}

export function retryAfterHeader({ retryAfterSeconds }: Refusal): Record<string, string> {
  return retryAfterSeconds === undefined ? {} : { "retry-after": String(retryAfterSeconds) };
}

function write(response: ServerResponse, { status, body, headers }: Reply): void {
  const isText = typeof body === "string";

  response.writeHead(status, {
    "content-type": isText ? "text/plain" : "application/json",
    ...headers,
  });
  response.end(isText ? body : JSON.stringify(body));
}
