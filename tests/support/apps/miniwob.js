// MiniWoB++ (https://github.com/Farama-Foundation/miniwob-plusplus, MIT), served from its Python package.

import { readFile } from "node:fs/promises";
import path from "node:path";
import { output } from "../system/processes.js";
import { pythonWith } from "../system/python.js";

/** Runs in the page: starts one seeded episode, and reports the task's own score when it ends. */
function startEpisode() {
  const { core, report } = globalThis;
  const episode = location.pathname + location.search;
  const { endEpisode } = core;
  core.endEpisode = (...args) => {
    const wasOver = WOB_DONE_GLOBAL;
    endEpisode(...args);
    if (!wasOver) report(episode, WOB_RAW_REWARD_GLOBAL);
  };
  Math.seedrandom(new URLSearchParams(location.search).get("seed"));
  core.EPISODE_MAX_TIME = 600_000;
  core.startEpisodeReal();
}

// The score and countdown lie outside the task's own area, and no solver may read them.
const ADDED = `<style>#reward-display, #click-canvas { display: none }</style>
<script src="/report.js"></script><script>addEventListener("load", ${startEpisode})</script>`;

/** Serves the tasks. The result makes an episode: its `url`, and `reward()`, which waits for its end. */
export async function serveMiniWob({ server }) {
  // Only the pages are used, not the Python environment and its browser driver.
  const python = await pythonWith("apps/miniwob", "--no-deps");
  const packages = await output(python, ["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]);
  const html = path.join(packages, "miniwob/html");
  server.mount("/miniwob/", html);
  return (task, seed) => {
    const pathname = `/miniwob/miniwob/${task}.html`;
    server.route(pathname, async (_, response) => {
      const page = await readFile(path.join(html, `miniwob/${task}.html`), "utf8");
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page + ADDED);
    });
    const episode = `${pathname}?seed=${seed}`;
    return { url: server.url(episode), reward: () => server.reported(episode) };
  };
}
