import { createRoot } from "react-dom/client";
import { List } from "react-window";
import { ORDERS } from "../orders.js";

const Row = ({ index, style }) => (
  <div style={style}>{`${ORDERS[index].crop} for ${ORDERS[index].town}`}</div>
);

createRoot(document.getElementById("root")).render(
  <List
    rowComponent={Row}
    rowCount={ORDERS.length}
    rowHeight={(index) => 24 + (index % 3) * 10}
    rowProps={{}}
  />,
);
