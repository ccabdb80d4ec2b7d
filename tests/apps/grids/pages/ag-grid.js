import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { FIELDS, ORDERS } from "../orders.js";

ModuleRegistry.registerModules([AllCommunityModule]);

function reportRows({ api }) {
  const rows = [];
  api.forEachNodeAfterFilterAndSort(({ data }) => rows.push(FIELDS.map((field) => String(data[field]))));
  report("rows", rows);
}

createGrid(document.getElementById("root"), {
  rowData: ORDERS,
  defaultColDef: { editable: true, filter: true },
  columnDefs: FIELDS.map((field) => ({ field, pinned: field === "order" ? "left" : null })),
  onFirstDataRendered: reportRows,
  onSortChanged: reportRows,
  onFilterChanged: reportRows,
  onCellValueChanged: reportRows,
});
