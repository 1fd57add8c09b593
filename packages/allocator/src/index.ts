export { allocate } from "./allocate.js";
export { chooseRatings } from "./choose-ratings.js";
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
