import "x-data-spreadsheet/dist/xspreadsheet.css";
import "x-data-spreadsheet/dist/xspreadsheet.js";

const root = document.getElementById("root");
root.style = document.body.style = "margin: 0";
const sheet = window
  .x_spreadsheet(root)
  .loadData({ rows: { 0: { cells: { 0: { text: "Plant" }, 1: { text: "Count" } } } } });

sheet.change(() => {
  const [{ rows, styles }] = sheet.getData();
  const cells = {};
  for (const [row, { cells: inRow = {} }] of Object.entries(rows)) {
    for (const [column, { text, style }] of Object.entries(inRow)) {
      if (text)
        cells[`${"ABCDEF"[column]}${Number(row) + 1}`] = styles[style]?.font?.bold ? { bold: text } : text;
    }
  }
  report("cells", cells);
});
