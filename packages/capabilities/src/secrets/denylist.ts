/** Files and folders that exist to hold credentials. `*` stands for any characters. */
export const DENIED_NAMES: readonly string[] = [
  ...[".env*", "*.env", ".git", ".ssh", ".gnupg", ".aws", ".azure", ".kube"],
  ...["*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"],
  ...["*.pem.bak", "*.key.bak", "*.pem.old", "*.key.old", "*.tfstate", "*.tfstate.backup"],
  ...["id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key"],
  ...[".netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials"],
  ...[".dockercfg", "auth.json", "credentials.json"],
];

const namePatterns = DENIED_NAMES.map((name) =>
  name.replaceAll(".", "\\.").replaceAll("*", "[^/]*"),
);

const DENIED_SEGMENT = new RegExp(`(?:^|/)(?:${namePatterns.join("|")})(?:/|$)`, "i");

/** Whether any part of a `/`-separated path is on the denylist, in any letter case. */
export function isDeniedPath(path: string): boolean {
  return DENIED_SEGMENT.test(path);
}
