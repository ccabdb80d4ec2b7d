import { findRef, refs } from "../../../support/agent/refs.js";
import { parts, repeat, saying, submit, texts, withRole } from "./reading.js";

/** The plainest of each colour in the editor's palette. */
const SWATCHES = {
  red: "#e60000",
  orange: "#ff9900",
  yellow: "#ffff00",
  green: "#008a00",
  blue: "#0066cc",
  purple: "#9933ff",
};

export default {
  async "text-editor"({ agent, goal, page }) {
    const [word, style] = parts(goal, /(?:the text (\S+)|everything) the (?:style|color) (\w+)/);
    const editor = withRole(page, "textbox")[0];
    if (word) {
      const words = parts(editor.line, /="(.*)"/)[0].split(" ");
      const before = words.slice(0, words.indexOf(word)).map((it) => `${it} `);
      await agent("press", "Ctrl+Home", editor.ref);
      await repeat(before.join("").length, () => agent("press", "ArrowRight"));
      await repeat(word.length, () => agent("press", "Shift+ArrowRight"));
    } else {
      await agent("press", "Ctrl+A", editor.ref);
    }
    if (style in SWATCHES) {
      const palette = await agent("click", saying(page, "picker"));
      await agent("click", saying(palette, SWATCHES[style]));
    } else {
      await agent("click", saying(page, style.replace(/[sd]$/, "").replace("bol", "bold")));
    }
    await submit({ agent, page });
  },

  async terminal({ agent, goal, page }) {
    const [, extension] = /extension (\.\S+)/.exec(goal) ?? [];
    const listing = await agent("type", findRef(page, "textbox"), "--value", "ls\n");
    const files = texts(listing).find((text) => !text.startsWith("user$"));
    const file = files
      .split(" ")
      .find((name) => (extension ? name.endsWith(extension) : !name.includes(".")));
    await agent("type", "--value", `rm ${file}\n`);
  },

  async "copy-paste"({ agent, page }) {
    await agent("press", "Ctrl+A", saying(page, "[filled]"));
    await agent("press", "Ctrl+C");
    await agent("press", "Ctrl+V", saying(page, "[empty]"));
    await submit({ agent, page });
  },

  async "highlight-text"({ agent, page }) {
    const paragraph = refs(await agent("find", texts(page)[1])).at(-1);
    await agent("click", paragraph.ref, "--count", 3);
    await submit({ agent, page });
  },
};
