// Preloaded into the process that is measured. Answers each message with what it has used.

export interface Usage {
  cpuMs: number;
  rssBytes: number;
  atMs: number;
}

process.on("message", () => {
  const { user, system } = process.cpuUsage();

  process.send?.({
    cpuMs: (user + system) / 1000,
    rssBytes: process.memoryUsage.rss(),
    atMs: performance.now(),
  } satisfies Usage);
});
