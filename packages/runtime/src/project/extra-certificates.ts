// Node reads NODE_EXTRA_CA_CERTS only as it starts, which is before `.env` has been read.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type Tls from "node:tls";
import { messageOf } from "../contracts/watch-error.js";
import type { Variables } from "./input/references.js";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Node 22.19 and 24.5 have these. */
interface DefaultAuthorities {
  getCACertificates(): string[];
  setDefaultCACertificates(certificates: string[]): void;
}

/** By project folder. */
const trusted = new Map<string, readonly string[]>();
let applyTrust: (() => void) | undefined;

/** Child processes start in other folders. */
export function withAbsoluteCaPath(variables: Variables, dir: string): Variables {
  const path = variables.NODE_EXTRA_CA_CERTS;

  return path ? { ...variables, NODE_EXTRA_CA_CERTS: resolve(dir, path) } : variables;
}

export function readExtraCertificates(variables: Variables, warnings: Set<string>): string[] {
  const path = variables.NODE_EXTRA_CA_CERTS;

  if (!path || path === process.env.NODE_EXTRA_CA_CERTS) {
    return [];
  }

  try {
    const { X509Certificate } = process.getBuiltinModule("node:crypto");
    const blocks = readFileSync(path, "utf8").match(CERTIFICATE);

    if (!blocks) {
      throw new Error("it holds no certificate in PEM form");
    }

    return blocks.map((block) => new X509Certificate(block).toString());
  } catch (error) {
    warnings.add(`NODE_EXTRA_CA_CERTS names ${path}, which cannot be used: ${messageOf(error)}.`);

    return [];
  }
}

/** Every TLS client in the process gets its authorities here, unless it names its own. */
function hookIntoTls(tls: typeof Tls & Partial<DefaultAuthorities>): () => void {
  const { createSecureContext, getCACertificates, setDefaultCACertificates } = tls;
  const extra = (): string[] => [...trusted.values()].flat();

  if (getCACertificates && setDefaultCACertificates) {
    const standard = getCACertificates();

    return () => setDefaultCACertificates([...standard, ...extra()]);
  }

  tls.createSecureContext = (options) => {
    const created = createSecureContext(options);

    for (const certificate of options?.ca ? [] : extra()) {
      created.context.addCACert(certificate);
    }

    return created;
  };

  return () => {};
}

/** Replaces what this project added before. It holds for the whole process, as Node's own does. */
export function trustCertificates(dir: string, certificates: readonly string[]): void {
  if (certificates.length > 0 || trusted.has(dir)) {
    trusted.set(dir, certificates);
    applyTrust ??= hookIntoTls(process.getBuiltinModule("node:tls"));
    applyTrust();
  }
}
