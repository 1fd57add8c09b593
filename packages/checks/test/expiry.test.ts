import { expect, it } from "vitest";
import { watching } from "./application.js";

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

it.each([
  ["WARNING TLS certificate for api.example.com will expire in 3 days", true],
  [`WARNING The payments API key expires on ${inDays(2)}`, true],
  ["WARNING Client secret is expiring tomorrow", true],
  ["WARNING TLS certificate for api.example.com will expire in 29 days", false],
  [`WARNING The payments API key expires on ${inDays(60)}`, false],
  ["WARNING Certificate expires in 5 days, renewing it", false],
  ["WARNING The access token of user 7 expires in 5 minutes", false],
  ["INFO Issued a certificate that expires in 12 hours", false],
])("%s: %s", async (entry, isTold) => {
  const app = watching(["expiry"], { "app.log": `${new Date().toISOString()} ${entry}\n` });

  expect((await app.look()).sightings.map(({ once }) => once)).toEqual(isTold ? [true] : []);
});

it("says what expires, and when", async () => {
  const entry = "WARNING The carrier's client certificate expires in 19 hours";
  const app = watching(["expiry"], { "app.log": `${new Date().toISOString()} ${entry}\n` });

  expect((await app.look()).titles).toEqual([
    "The carrier's client certificate expires in 19 hours",
  ]);
});
