export type { Delivery, Message, Reporter } from "./reporter.js";
