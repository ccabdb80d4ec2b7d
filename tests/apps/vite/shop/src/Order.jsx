import { useActionState } from "react";
import { API } from "./api.js";

async function send(_, form) {
  const response = await fetch(`${API}/orders`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: "Bearer c2VlZC1zaG9wLXRlc3Qta2V5" },
    body: JSON.stringify({ seed: form.get("seed"), qty: form.get("packets") }),
  });
  return response.ok ? "Thank you for your order." : "Something went wrong.";
}

export function Order() {
  const [outcome, action] = useActionState(send, "");
  return (
    <form action={action}>
      <label>
        Seed <input name="seed" />
      </label>
      <label>
        Packets <input name="packets" type="number" />
      </label>
      <button type="submit">Place order</button>
      <p role="status">{outcome}</p>
    </form>
  );
}
