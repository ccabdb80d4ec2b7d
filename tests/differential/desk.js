// The person's side: they look at the screen, and use a real mouse and keyboard on what they see.

import { execFile } from "node:child_process";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { until } from "../support/until.js";
import { TYPED } from "./cases.js";

/** Of each copy of the page, as in the fixture. */
const [WIDTH, HEIGHT] = [224, 300];
const PATCH_HEIGHT = 20;
/** The part of the screen that holds the person's window. */
const [SHOT_WIDTH, SHOT_HEIGHT] = [700, 600];
/** A smaller difference in every colour channel is not noticed. */
const NOTICED = 12;
/** Letters that are lower than this cannot be read. */
const LEGIBLE_HEIGHT = 4;

const CLICK = ["click", "--delay", 0, 1];
const DOUBLE_CLICK = ["click", "--repeat", 2, "--delay", 20, 1];

export async function openDesk(rig) {
  let [waiting, answered] = [null, null];
  rig.server.route("/differential/next", async (request, response) => {
    const answer = await json(request);
    waiting = response;
    answered?.(answer);
  });
  const ask = (name, argument) =>
    new Promise((resolve) => {
      answered = resolve;
      waiting.end(JSON.stringify([name, argument]));
    });
  await rig.person.openTab(rig.server.url("/differential/desk.html"));
  await until(() => waiting, { what: "the desk" });
  const xdotool = (...args) => rig.display.run("xdotool", ...args);

  let shots = 0;
  let corner;
  /** Gives the colour at a point of a copy, from a screenshot of the page as it is now. */
  async function look() {
    const colour = [201, 7, 1 + (shots++ % 250)];
    await ask("paint", `rgb(${colour})`);
    const capture = `-silent -window root -crop ${SHOT_WIDTH}x${SHOT_HEIGHT}+0+0 -depth 8 rgb:-`.split(" ");
    const options = {
      env: { ...process.env, DISPLAY: rig.display.name },
      encoding: "buffer",
      maxBuffer: 2 ** 23,
    };
    const fresh = async () => {
      const { stdout } = await promisify(execFile)("import", capture, options);
      const at = stdout.indexOf(Buffer.from([...colour, ...colour])) / 3;
      corner ??= at >= 0 ? { x: at % SHOT_WIDTH, y: Math.floor(at / SHOT_WIDTH) + PATCH_HEIGHT } : undefined;
      return at >= 0 && stdout;
    };
    const pixels = await until(fresh, { every: 5, what: "the page to be drawn" });
    return (copy, x, y, channel) =>
      pixels[((corner.y + y) * SHOT_WIDTH + corner.x + copy * WIDTH + x) * 3 + channel];
  }

  /** The points near a box at which the page differs from a copy that leaves something out. */
  function pointsOf(copy, colourAt, box) {
    const span = (middle, size, end) => [
      Math.max(Math.floor(middle - size / 2), 0),
      Math.min(middle + size / 2, end),
    ];
    const [[left, right], [top, bottom]] = [span(box.x, box.width, WIDTH), span(box.y, box.height, HEIGHT)];
    const points = [];
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const differs = (channel) =>
          Math.abs(colourAt(0, x, y, channel) - colourAt(copy, x, y, channel)) >= NOTICED;
        if (differs(0) || differs(1) || differs(2)) points.push({ x, y });
      }
    }
    return points;
  }

  /** Moves the pointer, and gives the page's state once all input so far has reached it. */
  async function moveTo({ x, y }, ...then) {
    const place = { x: corner.x + Math.round(x), y: corner.y + Math.round(y) };
    await xdotool("mousemove", place.x, place.y, ...then);
    return ask("stateOnceAt", place);
  }
  let rests = 0;
  const rest = (...then) => moveTo({ x: 300 + (rests++ % 100), y: HEIGHT + 20 }, ...then);

  await look();
  return async function play({ html, action }) {
    await ask("show", [html(), html("#word"), html("[data-drawn]")]);
    // A click elsewhere keeps this case's click from making a double with the last one's.
    const before = await rest(...CLICK);
    const word = await ask("wheelTo", "#word");
    const picture = await look();
    const rows = new Set(pointsOf(1, picture, word).map(({ y }) => y));
    const middle = await ask("wheelTo", "[data-drawn]");
    let spot = spotAmong(pointsOf(2, middle.scrolled ? await look() : picture, middle));
    if (!spot && middle.x > 0 && middle.x < WIDTH - 20 && middle.y > 0 && middle.y < HEIGHT - 20) {
      await moveTo(middle);
      spot = spotAmong(pointsOf(2, await look(), middle));
    }
    if (spot) {
      const press = action === "double click" ? DOUBLE_CLICK : CLICK;
      await xdotool("mousemove", corner.x + spot.x, corner.y + spot.y, ...press);
    }
    if (spot && (action === "fill" || action === "type")) {
      // Keys can overtake the click that gives them a place to go.
      await rest();
      await xdotool("key", ...TYPED);
    }
    return { readsWord: rows.size >= LEGIBLE_HEIGHT, seesControl: !!spot, before, after: await rest() };
  };
}

/** The point nearest to the middle of a shape, of those that lie well inside it. */
function spotAmong(points) {
  const all = new Set(points.map(({ x, y }) => y * WIDTH + x));
  const isInside = ({ x, y }) => [-1, 1, -WIDTH, WIDTH].every((step) => all.has(y * WIDTH + x + step));
  const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  const [x, y] = [mean("x"), mean("y")];
  const distance = (point) => Math.hypot(point.x - x, point.y - y);
  return points.filter(isInside).sort((one, other) => distance(one) - distance(other))[0];
}
