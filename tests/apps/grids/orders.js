const CROPS = ["Kale", "Leek", "Okra", "Beet", "Chard", "Fennel", "Pea"];
const TOWNS = ["Ely", "Rye", "Hay", "Looe"];

export const FIELDS = ["order", "crop", "town", "crates", "price", "week", "grower", "note"];

export const ORDERS = Array.from({ length: 500 }, (_, n) => ({
  order: `A${1000 + n}`,
  crop: CROPS[n % 7],
  town: TOWNS[n % 4],
  crates: ((n * 37) % 500) + 1,
  price: (n * 13) % 90,
  week: n % 52,
  grower: `Farm ${n % 11}`,
  note: n % 9 ? "" : "late",
}));
