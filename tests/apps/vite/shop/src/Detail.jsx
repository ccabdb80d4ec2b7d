import { useParams } from "react-router";

const SEEDS = { Kale: { sowing: { month: "March" } }, Leek: {} };

export function Detail() {
  const { name } = useParams();
  return <h1>{`Sow ${name} in ${SEEDS[name].sowing.month}`}</h1>;
}
