import type { DetailedPeerCertificate, TLSSocket } from "node:tls";

export interface Certificate {
  name: string;
  /** Epoch milliseconds. */
  startsAt: number;
  endsAt: number;
  /** Whether it is an authority's, above the site's own. */
  isIssuer: boolean;
}

/** The site's certificate, then each one above it. */
export function chainOf(socket: TLSSocket): Certificate[] {
  const chain = new Set<DetailedPeerCertificate>();

  // A root is its own issuer.
  for (let link = socket.getPeerCertificate(true); link?.valid_to && !chain.has(link); ) {
    chain.add(link);
    link = link.issuerCertificate;
  }

  const certificates = [...chain].map((link, index) => ({
    name: String(link.subject?.CN ?? link.subjectaltname ?? ""),
    startsAt: Date.parse(link.valid_from),
    endsAt: Date.parse(link.valid_to),
    isIssuer: index > 0,
  }));

  // Servers go on sending cross-signatures that have ended. A trusted chain did without them.
  return certificates.filter(({ endsAt }) => !socket.authorized || endsAt > Date.now());
}
