import { useApi } from "./api.js";

export function Weather() {
  const weather = useApi("/weather");
  return <p>{weather instanceof Error ? "No forecast." : weather?.forecast}</p>;
}
