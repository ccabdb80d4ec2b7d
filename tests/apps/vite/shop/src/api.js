import { useEffect, useState } from "react";

export const API = import.meta.env.VITE_API;

/** The answer's JSON, an error, or null until there is either. */
export function useApi(path) {
  const [answer, setAnswer] = useState(null);
  useEffect(() => {
    fetch(API + path)
      .then((response) => (response.ok ? response.json() : new Error(response.statusText)))
      .then(setAnswer, setAnswer);
  }, [path]);
  return answer;
}
