const PRICE_CENTS = { tea: 650, mug: 1200, kettle: 4900 };
const COUPONS = { WELCOME: { percentOff: 10 } };

export function checkout({ items, coupon }) {
  const subtotalCents = items.reduce((sum, item) => sum + PRICE_CENTS[item], 0);
  const { percentOff } = COUPONS[coupon.toUpperCase()];

  return { totalCents: Math.round(subtotalCents * (1 - percentOff / 100)) };
}
