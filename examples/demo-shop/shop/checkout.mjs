const PRICE_CENTS = { tea: 650, mug: 1200, kettle: 4900 };

export function checkout({ items }) {
  const totalCents = items.reduce((sum, item) => sum + PRICE_CENTS[item], 0);

  return { totalCents };
}
