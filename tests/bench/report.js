// The figures as Markdown tables and a chart.

const ROWS = [
  ["click", "Click on a small page, ms", 0.8],
  ["realClick", "Click on a real page and learn the result, ms", 0.25],
  ["firstContact", "First read of a real page, ms", 0.5],
  ["page", "Read of a real page after a small change, ms", 0.25],
  ["large", "Whole read of 24,000 elements after a small change, ms", 0.15],
  ["characters", "Characters for the corpus", 0.6],
  ["arrival", "Open a real page and read it, ms"],
  ["firstClick", "First click on a real page, which scrolls to its end, ms"],
  ["restyled", "Read of a real page after a new style sheet, ms"],
  ["pausedClick", "Click after a pause of 300 ms, ms"],
  ["small", "Read of a small page, ms"],
  ["taskCalls", "Django task, calls"],
  ["taskCharacters", "Django task, characters"],
  ["taskTime", "Django task, ms"],
];

const SIZE_ROWS = [
  ["click", "Click that changes a text", 3],
  ["fill", "Fill", 3],
  ["insert", "Click that adds a row to the list"],
];

const OWN_ROWS = [
  ["watched", "A page's own 900 changes between commands, watched, ms"],
  ["unwatched", "The same, not watched, ms"],
  ["overMcp", "Read of a small page over MCP, ms"],
  ["redrawn", "Redrawn viewport of the slowest real page, ms", "under 1,000"],
  ["redrawnLarge", "Redrawn viewport of 24,000 elements, ms", "under 1,000"],
  ["huge", "Whole read of 240,000 elements, ms"],
  ["hostMemory", "Host's resident memory after all the clicks and reads, MiB", "under 10"],
  ["idleCpu", "Host's CPU time in 10 idle seconds, ms", "none"],
  ["wasm", "The extension's WebAssembly, MB"],
  ["version", "`bsk --version`, ms", "under 5"],
];

const OUR_LABELS = { Lendtab: "Lendtab", borrowed: "Lendtab, borrowed", Firefox: "Lendtab, Firefox" };

const figure = (value) =>
  value?.toLocaleString("en", { maximumFractionDigits: value < 2 ? 2 : value < 20 ? 1 : 0 }) ?? "";
const table = (head, rows) =>
  [
    `| ${head.join(" | ")} |`,
    `|${"---|".repeat(head.length)}`,
    ...rows.map((row) => `| ${row.join(" | ")} |`),
  ].join("\n");

const verdict = (goal, ratios) =>
  goal ? `${goal}×, ${Math.max(...ratios) <= goal ? "met" : "**missed**"}` : "";
const times = (ratios) => ratios.map((ratio) => `${ratio.toFixed(2)}×`).join(", ");

/** `figures` has one entry for each tool, one for Lendtab in a borrowed tab, and one for Lendtab in Firefox.
 * The peers run in Chromium, so Firefox has no ratio to them. */
export function markdown(figures) {
  const { Lendtab, borrowed, Firefox, ...others } = figures;
  const [ours, peers] = [[Lendtab, borrowed].filter(Boolean), Object.values(others)];
  const own = ours[0] ?? Firefox ?? {};
  const compared = ROWS.filter(([key]) => key in own).map(([key, title, goal]) => {
    const cells = [title, ...Object.values(figures).map((tool) => figure(tool[key]))];
    if (ours.length === 0 || peers.length === 0 || !peers.every((peer) => key in peer))
      return [...cells, "", ""];
    const best = Math.min(...peers.map((peer) => peer[key]));
    const ratios = ours.filter((it) => key in it).map((it) => it[key] / best);
    return [...cells, times(ratios), verdict(goal, ratios)];
  });
  const sizes = SIZE_ROWS.filter(([key]) => `${key}240` in own).map(([key, title, goal]) => {
    const ratios = ours.map((it) => it[`${key}24000`] / it[`${key}240`]);
    const cells = [240, 24_000].map((elements) => ours.map((it) => figure(it[key + elements])).join(", "));
    return [title, ...cells, times(ratios), verdict(goal, ratios)];
  });
  const alone = OWN_ROWS.filter(([key]) => key in own).map(([key, title, budget = ""]) => [
    title,
    figure(own[key]),
    budget,
  ]);
  const together = own.together ?? [];
  return `${[
    table(["Work", ...Object.keys(figures), "Against the best", "Goal"], compared),
    table(["Own tab, borrowed tab", "240 elements, ms", "24,000 elements, ms", "Ratio", "Goal"], sizes),
    table(["Lendtab alone", "Measured", "Budget"], alone),
    table(
      ["Sessions clicking at once", ...together.map(({ count }) => count)],
      [
        ["One click, ms", ...together.map(({ ms }) => figure(ms))],
        ["Clicks a second, in all", ...together.map(({ perSecond }) => figure(perSecond))],
      ],
    ),
  ].join("\n\n")}\n`;
}

/** One panel of bars for each row that has a goal, each on its own scale from zero. */
export function chart(figures) {
  const tools = Object.entries(figures);
  const [panelWidth, barWidth, labelWidth, line] = [410, 190, 140, 19];
  const panelHeight = 44 + line * tools.length;
  const panels = ROWS.filter(([key, , goal]) => goal && key in tools[0][1]).map(([key, title], index) => {
    const longest = Math.max(...tools.map(([, tool]) => tool[key] ?? 0));
    const bars = tools.map(([name, tool], place) => {
      const [y, width] = [
        24 + place * line,
        Math.max(1, Math.round(((tool[key] ?? 0) / longest) * barWidth)),
      ];
      return `<text y="${y + 11}">${OUR_LABELS[name] ?? name}</text>
<rect x="${labelWidth}" y="${y}" width="${width}" height="14" rx="2" fill="${name in OUR_LABELS ? "#1f7a4d" : "#b4bcc6"}"/>
<text x="${labelWidth + width + 6}" y="${y + 11}">${figure(tool[key])}</text>`;
    });
    const corner = [20 + (index % 2) * panelWidth, 44 + (index >> 1) * panelHeight];
    return `<g transform="translate(${corner})"><text y="13" font-weight="600">${title}</text>\n${bars.join("\n")}</g>`;
  });
  const [width, height] = [2 * panelWidth + 20, 44 + Math.ceil(panels.length / 2) * panelHeight];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="system-ui, sans-serif" font-size="12" fill="#1c2430">
<title>Lendtab beside its peers</title>
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="20" y="26" font-size="15" font-weight="600">Lendtab beside its peers: shorter is better</text>
${panels.join("\n")}
</svg>\n`;
}
