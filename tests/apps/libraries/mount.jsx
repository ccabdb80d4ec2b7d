import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

export function mount(App) {
  createRoot(document.getElementById("root")).render(<App />);
}

/** React state that is reported under a name each time it has been rendered. */
export function useReported(name, initial) {
  const [value, setValue] = useState(initial);
  useEffect(() => report(name, value), [name, value]);
  return [value, setValue];
}
