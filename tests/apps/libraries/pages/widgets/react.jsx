import { mount, useReported } from "../../mount.jsx";

mount(function Order() {
  const [form, setForm] = useReported("form", {
    variety: "Kale",
    notes: "",
    size: "s",
    sown: "",
    gift: false,
    delivery: "collect",
  });
  const [touched, setTouched] = useReported("touched", false);
  const set = (name, value) => setForm((current) => ({ ...current, [name]: value }));
  const bind = (name) => ({ value: form[name], onChange: (event) => set(name, event.target.value) });
  const submit = (event) => {
    event.preventDefault();
    report("submitted", form);
  };
  return (
    <form onSubmit={submit} style={{ display: "grid", gap: 12 }}>
      <label>
        Variety <input {...bind("variety")} onBlur={() => setTouched(true)} />
      </label>
      {touched && !form.variety && <p role="alert">Name a variety</p>}
      <label>
        Notes <textarea {...bind("notes")} />
      </label>
      <label>
        Size{" "}
        <select {...bind("size")}>
          <option value="s">Small</option>
          <option value="l">Large</option>
        </select>
      </label>
      <label>
        Sown <input type="date" {...bind("sown")} />
      </label>
      <label>
        <input type="checkbox" checked={form.gift} onChange={(event) => set("gift", event.target.checked)} />{" "}
        Gift
      </label>
      {["Collect", "Post"].map((way) => (
        <label key={way}>
          <input
            type="radio"
            name="delivery"
            {...bind("delivery")}
            value={way.toLowerCase()}
            checked={form.delivery === way.toLowerCase()}
          />{" "}
          {way}
        </label>
      ))}
      <button type="submit">Order</button>
      {location.search === "?fragile" && (
        <button type="button" onClick={() => setForm(null)}>
          Forget the order
        </button>
      )}
    </form>
  );
});
