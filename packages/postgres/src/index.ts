export { connectClient, Pool } from "./connect.js";
