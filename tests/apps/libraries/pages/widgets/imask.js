import IMask from "imask";

document.getElementById("root").innerHTML = `<label>Phone <input type="tel"></label>`;

const mask = IMask(document.querySelector("input"), { mask: "(000) 000-0000" });
mask.on("accept", () => report("phone", { shown: mask.value, digits: mask.unmaskedValue }));
