import type { BudgetContext } from "../budget/context.js";
import type { ModelContext } from "../project/models.js";
import type { ToolContext } from "./toolbox/context.js";

/** All that the stages need between them. Only code that starts runs takes the whole. */
export interface Runtime extends ToolContext, BudgetContext, ModelContext {}
