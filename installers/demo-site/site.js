const form = document.querySelector("form");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { variety, packets } = Object.fromEntries(new FormData(form));
  const row = document.querySelector("li").cloneNode(true);
  row.className = "new";
  row.querySelector("b").textContent = variety;
  row.querySelector("span").textContent = packets === "1" ? "1 packet" : `${packets} packets`;
  document.querySelector("ul").prepend(row);
  document.querySelector("[role=status]").textContent = `${variety} is reserved for you.`;
  form.reset();
});
