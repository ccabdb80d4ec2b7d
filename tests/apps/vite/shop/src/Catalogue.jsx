import { useState } from "react";
import { Link } from "react-router";
import { useApi } from "./api.js";

export function Catalogue() {
  const seeds = useApi("/seeds");
  const [tip, setTip] = useState("");
  const askForTip = async () => setTip(await (await fetch("/tip")).text());
  if (!seeds) return <p>Loading</p>;
  if (seeds instanceof Error) return <p role="alert">The catalogue is not available.</p>;
  return (
    <>
      <h1>Seeds</h1>
      <img src="/kael.svg" alt="A head of kale" />
      <p className="small-print">Prices include tax.</p>
      <table>
        <tbody>
          {seeds.map(({ name, price }) => (
            <tr key={name}>
              <td>
                <Link to={`/seeds/${name}`}>{name}</Link>
              </td>
              <td>{price}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <button type="button" className="tip" onClick={askForTip} />
      <p>{tip}</p>
    </>
  );
}
