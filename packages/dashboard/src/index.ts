export { createDashboard, type DashboardOptions } from "./create-dashboard.js";
export { type DashboardServer, type ServeOptions, serveDashboard } from "./serve-dashboard.js";
