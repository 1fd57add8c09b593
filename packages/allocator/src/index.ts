export { allocate } from "./allocate.js";
export type {
  Agent,
  AgentDay,
  AllocationInput,
  Allocator,
  Decision,
  DecisionCode,
  Goal,
  Policy,
} from "./types.js";
