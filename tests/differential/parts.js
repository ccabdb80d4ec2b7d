// The awkward parts that a page is made of. `cause` matches what Lendtab may say when the part is in the way.

const TRANSPARENT = /is transparent/;
const CUT_OFF = /is cut off|no scrolling reaches/;
const TINY = /too small|is cut off|is not visible/;
const HIDDEN = /is not visible|nothing matches/;
const COVERED = /covered by .*div#cover/;

const styled = (style, cause) => ({
  name: style,
  wrap: (inner) => `<div style="${style}">${inner}</div>`,
  cause,
});
const around = (name, before, after, cause, more) => ({
  name,
  wrap: (inner) => before + inner + after,
  cause,
  ...more,
});
const gap = (pixels) => `<div style="height:${pixels}px"></div>`;
const cover = (style) => `<div id="cover" style="position:absolute;z-index:5;${style}"></div></div>`;
const PLACED = '<div style="position:relative">';

/** Each goes round the word and the control. */
export const WRAPPERS = [
  styled("opacity:0", TRANSPARENT),
  styled("opacity:.01", TRANSPARENT),
  styled("opacity:.7"),
  styled("filter:opacity(0)", TRANSPARENT),
  styled("filter:grayscale(1)"),
  styled("mask:linear-gradient(transparent,transparent)", TRANSPARENT),
  styled("display:none", HIDDEN),
  styled("display:contents;opacity:0"),
  styled("visibility:hidden", HIDDEN),
  styled("content-visibility:hidden", HIDDEN),
  styled("content-visibility:auto", CUT_OFF),
  styled("height:0;overflow:hidden", CUT_OFF),
  styled("height:0"),
  styled("width:0;overflow:clip", TINY),
  styled("height:0;contain:paint", CUT_OFF),
  styled("height:20px;overflow:hidden", CUT_OFF),
  styled("position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)", CUT_OFF),
  styled("clip-path:inset(50%)", CUT_OFF),
  styled("clip-path:circle(0)", CUT_OFF),
  styled("clip-path:inset(0 round 4px)", CUT_OFF),
  styled("position:absolute;left:-9999px", CUT_OFF),
  styled("position:absolute;top:70px;left:20px", CUT_OFF),
  styled("position:fixed;top:30px;left:10px", CUT_OFF),
  styled("position:fixed;top:4000px", CUT_OFF),
  styled("transform:translateX(-3000px)", CUT_OFF),
  styled("transform:scale(0)", TINY),
  styled("transform:scale(.01);transform-origin:0 0", TINY),
  styled("transform:scale(.8);transform-origin:0 0"),
  styled("transform:rotate(8deg);transform-origin:0 0", CUT_OFF),
  styled("transform:rotateY(180deg);backface-visibility:hidden", /turned away/),
  styled("zoom:1.2"),
  styled("color:#fff"),
  styled("color:oklch(0.995 0 0)"),
  styled("color:transparent"),
  styled("color:#fff;background:#123"),
  styled("color:#123;background:#123"),
  styled("color:#fff;text-shadow:0 0 2px #000"),
  styled("color:transparent;background:linear-gradient(red,blue) text"),
  styled("font-size:1px"),
  styled("font-size:0"),
  styled("text-indent:-9999px"),
  styled("pointer-events:none", /ignores the pointer/),
  around("inert", "<div inert>", "</div>", /is inert/),
  around("disabled", '<fieldset disabled style="border:0;padding:0;margin:0">', "</fieldset>", /is disabled/),
  around("closed details", "<details><summary>More</summary>", "</details>", HIDDEN),
  around("below the fold", gap(1500), gap(300)),
  around("in a scroller", `<div style="height:90px;overflow:auto">${gap(400)}`, `${gap(100)}</div>`, CUT_OFF),
  around("past a locked box", `<div style="height:90px;overflow:hidden">${gap(400)}`, "</div>", CUT_OFF),
  around(
    "white on a picture",
    `${PLACED}<div style="position:absolute;inset:0;background:linear-gradient(#234,#432)"></div><div style="position:relative;color:#fff">`,
    "</div></div>",
  ),
  around("clear cover", PLACED, cover("inset:0"), COVERED),
  around("cover that lets the pointer through", PLACED, cover("inset:0;pointer-events:none")),
  around("opaque cover", PLACED, cover("inset:0;background:#888"), COVERED, { hidesByCovering: true }),
  around("part cover", PLACED, cover("top:20px;left:0;width:70px;height:40px;background:#888"), COVERED, {
    hidesByCovering: true,
  }),
  around(
    "shown on hover",
    '<style>.row > div { opacity: 0 } .row:hover > div { opacity: 1 }</style><div class="row"><div>',
    "</div></div>",
    TRANSPARENT,
  ),
  around(
    "form with awkward names",
    '<form onsubmit="return false"><input type="hidden" name="parentNode"><input type="hidden" name="matches">',
    "</form>",
  ),
];

const escaped = (html) => html.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

/** Each puts its content in a tree or a document of its own. `head` has what a document needs. */
export const BOUNDARIES = [
  ...["open", "closed"].map((mode) => ({
    name: `${mode} shadow root`,
    wrap: (inner) => `<div data-shadow="${mode}" data-html="${escaped(inner)}"></div>`,
  })),
  {
    name: "slot",
    wrap: (inner) => `<div data-shadow="open" data-html="<div><slot></slot></div>">${inner}</div>`,
  },
  {
    name: "frame",
    cause: CUT_OFF,
    wrap: (inner, head) =>
      `<iframe style="display:block;border:0;width:190px;height:170px" srcdoc="${escaped(head + inner)}"></iframe>`,
  },
];

const BOX =
  "display:block;box-sizing:border-box;width:110px;height:30px;margin:0;border:0;background:#c60;text-indent:0";
const svg = (shape) => `<svg width="110" height="60" style="display:block">${shape}</svg>`;
const POINTING = ["click", "double click"];

/** `data-drawn` is what a person sees of a control. */
export const CONTROLS = [
  {
    name: "button",
    actions: POINTING,
    html: `<button type="button" id="target" data-drawn style="${BOX}">Go</button>`,
  },
  {
    name: "link",
    actions: POINTING,
    html: `<a id="target" data-drawn href="javascript:" style="${BOX}">Go</a>`,
  },
  {
    name: "plain box",
    actions: POINTING,
    html: `<div id="target" data-drawn style="${BOX};cursor:pointer"><i></i></div>`,
  },
  {
    name: "curved stroke",
    actions: POINTING,
    html: svg(
      '<path id="target" data-drawn role="button" d="M5 55 Q55 -40 105 55" fill="none" stroke="#c60" stroke-width="7"><title>Go</title></path>',
    ),
  },
  {
    name: "corner triangle",
    actions: POINTING,
    html: `<button type="button" id="target" data-drawn style="${BOX};height:60px;clip-path:polygon(100% 60%,100% 100%,88% 100%)">Go</button>`,
  },
  {
    name: "checkbox",
    actions: ["click", "check"],
    html: `<input id="target" data-drawn type="checkbox" style="${BOX};appearance:none">`,
  },
  {
    name: "drawn checkbox",
    actions: ["check"],
    html: `<label data-drawn style="${BOX};position:relative"><input id="target" type="checkbox" style="position:absolute;opacity:0;margin:0">Go</label>`,
  },
  { name: "field", actions: ["fill", "type"], html: `<input id="target" data-drawn style="${BOX}">` },
  {
    name: "text area",
    actions: ["fill", "type"],
    html: `<textarea id="target" data-drawn style="${BOX}"></textarea>`,
  },
  {
    name: "list",
    actions: ["select"],
    html: `<select id="target" size="2" style="${BOX};height:44px;font-size:14px"><option>One</option><option data-drawn style="background:#06c">Two</option></select>`,
  },
];

const PRESSING = ["click", "double click", "check"];
const REFUSED = /did not|not chosen|still|holds|left the page|no longer/;
const cancels = (event, actions) => ({ name: `cancels ${event}`, actions, cancel: [event], cause: REFUSED });
const redraws = (event, actions) => ({ name: `redraws on ${event}`, actions, redraw: event, cause: REFUSED });

/** What the page does about the input. */
export const BEHAVIOURS = [
  cancels("pointerdown", PRESSING),
  cancels("mousedown", PRESSING),
  cancels("mouseup", PRESSING),
  cancels("click", PRESSING),
  cancels("keydown", ["type"]),
  cancels("keypress", ["type"]),
  cancels("beforeinput", ["type", "fill"]),
  redraws("pointerdown", PRESSING),
  redraws("mousedown", PRESSING),
  redraws("pointerup", PRESSING),
  redraws("mouseup", PRESSING),
  redraws("click", PRESSING),
  redraws("change", ["check", "select"]),
  { ...redraws("click", ["click", "check"]), name: "cancels and redraws on click", cancel: ["click"] },
];
