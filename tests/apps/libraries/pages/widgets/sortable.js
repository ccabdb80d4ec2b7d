import Sortable from "sortablejs";

// By default SortableJS uses HTML5 drag and drop; its fallback follows the pointer.
const forceFallback = location.search === "?fallback";
const row = (name) =>
  `<li data-id="${name}" style="padding: 12px; border: 1px solid gray; cursor: grab">${name}</li>`;
document.getElementById("root").innerHTML =
  `<ul>${["Sow", "Water", "Weed", "Harvest"].map(row).join("")}</ul>`;

const list = Sortable.create(document.querySelector("ul"), {
  animation: 150,
  forceFallback,
  onEnd: () => report("order", list.toArray()),
});
