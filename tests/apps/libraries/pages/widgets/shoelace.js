import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import { serialize } from "@shoelace-style/shoelace/dist/utilities/form.js";

document.getElementById("root").innerHTML = `
  <form style="display: grid; gap: 12px">
    <sl-input name="variety" label="Variety" required></sl-input>
    <sl-select name="size" label="Size" value="s">
      <sl-option value="s">Small</sl-option>
      <sl-option value="l">Large</sl-option>
    </sl-select>
    <sl-checkbox name="gift" value="yes">Gift</sl-checkbox>
    <sl-switch name="reminders" value="yes" checked>Reminders</sl-switch>
    <sl-button type="submit" variant="primary">Order</sl-button>
  </form>`;

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  report("submitted", serialize(event.target));
});
