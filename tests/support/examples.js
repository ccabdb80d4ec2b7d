// Finds the commands that a Markdown page shows.

const BLOCK = /^```(\w*)\n(.*?)^```$/gms;
const COMMAND_LINE = /^\S.*?<<'(\w+)'$[\s\S]*?^\1$|^[^\s#](?:.*\\\n)*.*$/gm;
const LOOKS_LIKE_COMMAND = /^[a-z][a-z-]*( |$)|(^| )--[a-z]/;

const withoutComment = (line) => line.replace(/ +# .*$/, "");

/**
 * The examples in order, each a list of commands that belong together: the lines of a shell block, or one code
 * span that starts with a plain word or has a flag.
 */
export function examples(markdown) {
  const found = [];
  for (const [whole, language, body] of markdown.matchAll(new RegExp(`${BLOCK.source}|\`[^\`]+\``, "gms"))) {
    if (body === undefined) {
      const span = whole.slice(1, -1).replaceAll("\n", " ");
      if (LOOKS_LIKE_COMMAND.test(span)) found.push({ inline: true, lines: [span] });
    } else if (language === "console") {
      found.push({ lines: body.match(/(?<=^\$ ).*/gm).map(withoutComment) });
    } else if (["sh", "bash", "shell", ""].includes(language)) {
      found.push({ lines: body.match(COMMAND_LINE).map(withoutComment) });
    }
  }
  return found;
}
