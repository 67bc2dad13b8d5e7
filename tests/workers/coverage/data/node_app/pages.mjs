export function page(address) {
  if (address.endsWith("first")) {
    return "FIRST"; // first
  }
  if (address.endsWith("second")) {
    throw new Error("second"); // second
  }
  return "home"; // home
}
