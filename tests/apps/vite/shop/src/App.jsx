import { Link, Route, Routes } from "react-router";
import { Catalogue } from "./Catalogue.jsx";
import { Detail } from "./Detail.jsx";
import { Order } from "./Order.jsx";
import { Weather } from "./Weather.jsx";

export function App() {
  return (
    <>
      <nav>
        <Link to="/">Catalogue</Link>
        <Link to="/order">Order</Link>
        <Link to="/weather">Weather</Link>
      </nav>
      <main>
        <Routes>
          <Route path="/" element={<Catalogue />} />
          <Route path="/seeds/:name" element={<Detail />} />
          <Route path="/order" element={<Order />} />
          <Route path="/weather" element={<Weather />} />
        </Routes>
      </main>
    </>
  );
}
