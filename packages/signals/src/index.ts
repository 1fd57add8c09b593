export { type Baseline, createBaseline, type Judgement, type SavedBaseline } from "./baseline.js";
export { type Cadence, createCadence, type Lateness } from "./cadence.js";
export { type Forecast, forecastFull } from "./forecast.js";
export type { Sample } from "./numbers.js";
export type { Usual } from "./week.js";
