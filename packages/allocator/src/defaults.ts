export const DEFAULT_EXPLORATION = 0.15;
export const DEFAULT_MAX_UNRATED = 5;
export const DEFAULT_MAX_PENDING = 3;
