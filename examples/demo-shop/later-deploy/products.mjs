export const PRODUCTS = ["kettle", "mug", "tea"];
