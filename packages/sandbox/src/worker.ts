// The worker thread: runs one script at a time, each in a VM of its own.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Job, WorkerData } from "./shared/protocol.js";
import { HostLink } from "./vm/host-link.js";
import { Vm } from "./vm/vm.js";

const port = parentPort as MessagePort;
const data: WorkerData = workerData;
const host = new HostLink(port, data);

let vm = new Vm(data.lua, host);

port.on("message", (job: Job) => {
  port.postMessage(vm.run(job));

  // Made now, while the host is busy with the result.
  vm = new Vm(data.lua, host);
});
