export const PRODUCTS = ["tea", "mug", "kettle"];
