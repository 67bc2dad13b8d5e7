export function totalOf(cart) {
  const fee = 1;
  const discount = cart.voucher ? 2 : 0;
  return cart.goods.length + fee - discount;
}

export function taxOf(cart) {
  const rate = 0.2;
  const base = cart.net || 0;
  const rounded = Math.round(base * rate);
  if (rounded > 100) {
    return 100;
  }
  return rounded;
}
