import { TabulatorFull } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";
import { FIELDS, ORDERS } from "../orders.js";

new TabulatorFull("#root", {
  data: ORDERS,
  height: 500,
  columns: FIELDS.map((field) => ({ field, title: field, width: 160, frozen: field === "order" })),
});
