export { createDashboard } from "./create-dashboard.js";
export { serveDashboard } from "./serve-dashboard.js";
