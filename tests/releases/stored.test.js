// What a release stored opens whole: its home, traces, exports, evidence and the extension's storage.

import assert from "node:assert/strict";
import { cp, readFile, rm } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { httpClient, httpServer } from "../support/agent/mcp.js";
import { sha256 } from "../support/files.js";
import {
  eventually,
  extensionStorage,
  reloadExtension,
  SettingsPage,
  startRig,
  until,
} from "../support/index.js";
import { inPopup, reads, resumeAll } from "../support/person/panel.js";
import { output } from "../support/system/processes.js";
import { assertContains, assertStillOffered, RELEASES, shapeOf } from "./pins.js";
import { SITE, servePlot } from "./scenarios/stored.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;
servePlot(server);

const SOWN = { crop: "grünkohl", password: "new-secret", size: "l", wrap: "on" };
const readJson = async (...parts) => JSON.parse(await readFile(path.join(rig.dir, ...parts), "utf8"));

/** Puts the release's folders in the home. Git keeps no modes, and Lendtab refuses what others can read. */
async function restoreHome(release) {
  for (const name of ["journals", "memory", "secrets"]) {
    await rm(path.join(rig.env.BSK_HOME, name), { recursive: true, force: true });
  }
  await cp(release.path("files/home"), rig.env.BSK_HOME, { recursive: true });
  await output("chmod", ["-R", "go=", rig.env.BSK_HOME]);
}

async function assertReplays(agent, flow, trace) {
  const { steps } = await agent.json("replay", flow, "--set", `password=${SOWN.password}`);
  assert.deepEqual(
    steps.map((step) => step.op),
    trace.steps.map((step) => step.op),
  );
  await server.reported("sown", SOWN);
}

for (const release of RELEASES) {
  const trace = release.json("files/trace.json");

  test(`${release.name}: a journal gives the same trace`, async () => {
    await restoreHome(release);
    assertContains((await bsk.json("trace", "--session", "sow")).trace, trace);
  });

  test(`${release.name}: site memory and tokens read the same, and the flow replays`, async () => {
    await restoreHome(release);
    for (const [line, expected] of Object.entries(release.json("files/readings.json"))) {
      assertContains(await bsk.json(...line.split(" ")), expected);
    }
    await bsk("memory", "export", "--out", "flows.json", "--overwrite");
    assertContains(await readJson("flows.json"), release.json("files/memory-export.json"));
    await assertReplays(await rig.session(), "sow", trace);
    assert.equal((await bsk.json("memory", "show", "sow")).successes, 2);
  });

  test(`${release.name}: a token still reaches its own memory and journal, and no other`, async (t) => {
    await restoreHome(release);
    const { token } = release.json("files/readings.json")["mcp token show robin"];
    const tenant = await httpClient({ ...(await httpServer(rig, t)), token });
    const flows = await tenant.text("status", { action: "memory_list" });
    assert.match(flows, /tidy/);
    assert.doesNotMatch(flows, /sow/);
    assert.match(await tenant.text("status", { action: "trace", session: "tidy" }), /example\.com\/shed/);
  });

  test(`${release.name}: an exported memory imports`, async () => {
    await bsk.run("memory", "forget", "sow");
    await bsk("memory", "import", release.path("files/memory-export.json"));
    assertContains(
      await bsk.json("memory", "show", "sow"),
      release.json("files/memory-export.json").flows[0],
    );
  });

  test(`${release.name}: an exported session imports`, async () => {
    const { kind, tabs, notes, trace } = release.json("files/session-export.json");
    const agent = await rig.session();
    await agent("session", "import", release.path("files/session-export.json"));
    await agent("session", "export", "--out", "context.json", "--overwrite");
    // Imported steps join the new session's clock.
    const steps = trace.steps.map(({ at_ms: _, ...step }) => step);
    assertContains(await readJson("context.json"), {
      kind,
      tabs,
      notes,
      trace: { pages: trace.pages, steps },
    });
  });

  test(`${release.name}: the trace of an evidence bundle replays, into a bundle with the same parts`, async () => {
    const released = release.json("files/evidence-manifest.json");
    const hashIn = ({ files }, name) => files.find((file) => file.name === name)?.sha256;
    assert.equal(sha256(release.text("files/trace.json")), hashIn(released, "trace.json"));
    const agent = await rig.session();
    await assertReplays(agent, release.path("files/trace.json"), trace);
    await agent("evidence", "--out", release.name);

    const manifest = await readJson(release.name, "manifest.json");
    assertStillOffered(shapeOf(released), shapeOf(manifest));
    for (const { name } of released.files) {
      assert.equal(
        hashIn(manifest, name),
        sha256(await readFile(path.join(rig.dir, release.name, name))),
        name,
      );
    }
    const assertions = await readJson(release.name, "assertions.json");
    assertStillOffered(shapeOf(release.json("files/evidence-assertions.json")), shapeOf(assertions));
  });
}

/** Arranges the tabs as they were when the release stored its leases, and starts the extension on that storage. */
async function upgradeFrom({ ids, local }) {
  const lentTab = await person.openTab(`${SITE}/shed`);
  const ownTab = await person.openWindow(`${SITE}/plot`, { width: 620, height: 640 });
  const agentWindow = ownTab.windowId;
  const agentGroup = await witness.tabs.group({
    tabIds: [ownTab.id, lentTab.id],
    createProperties: { windowId: agentWindow },
  });
  const now = {
    lentTab: lentTab.id,
    ownTab: ownTab.id,
    homeWindow: person.windowId,
    agentWindow,
    agentGroup,
  };
  const renamed = new Map(Object.entries(now).map(([name, id]) => [String(ids[name]), id]));
  await extensionStorage(
    rig,
    JSON.parse(JSON.stringify(local).replace(/\d+/g, (id) => renamed.get(id) ?? id)),
    { replace: true },
  );
  // A tab of the person's keeps the window open, so that its size can be seen.
  await person.openTab(`${SITE}/plot`, { windowId: agentWindow });
  await reloadExtension(rig);
  return now;
}

// These come last, since they leave the browser with the release's settings.
for (const release of RELEASES) {
  const stored = release.json("files/extension-storage.json");

  test(`${release.name}: the extension takes up the stored profile, loan, window size and pause`, async () => {
    const { lentTab, ownTab, agentWindow } = await upgradeFrom(stored);
    const identity = async () => (await bsk.json("browsers")).map((it) => [it.instance_id, it.label]);
    await eventually(identity, [[stored.local.profile.instance_id, "Work"]]);

    const place = async () => {
      const { windowId, index, groupId } = await witness.tabs.get(lentTab);
      const { title, color } = await witness.tabGroups.get(groupId);
      return { windowId, index, title, color };
    };
    await eventually(place, { windowId: person.windowId, index: 1, title: "Garden", color: "green" });
    await until(async () => !(await witness.tabs.query({})).some(({ id }) => id === ownTab));
    const { resized } = stored.local.overrides.tabs[stored.ids.ownTab];
    await eventually(async () => (await witness.windows.get(agentWindow)).width, resized.width);

    await bsk.fails("paused", "session", "start");
    await person.focus();
    // A pause that cannot be read stops sessions too, but has no name.
    await inPopup(person, "Robin · paused");
    await resumeAll(rig);
  });

  test(`${release.name}: the stored settings all hold`, async () => {
    await new SettingsPage(person).open();
    assert.doesNotMatch(await reads(person, "localhost", "bank.example:8443", SITE), /cannot be read/);
    const started = await bsk.json("session", "start");
    assert.deepEqual(started.interaction, { borrow_confirmation: "never", request_help: "disabled" });
    const agent = await rig.session(`${SITE}/shed`);
    assert.equal(agent.windowId, started.agent_window_id);
    await agent.fails("scripts_disabled", "evaluate", "1");
    await agent.fails("site_blocked", "navigate", server.otherSite("/shed"));
    await agent.fails("confirmation_timeout", "click", "button", "--timeout", "2s");
    await agent.fails("confirmation_timeout", "navigate", "http://bank.example:8443/", "--timeout", "1s");
    assert.deepEqual(server.reports("paid"), []);
    const { terms } = await agent.json("tab", "borrow", (await person.openTab(`${SITE}/shed`)).id);
    assert.deepEqual(terms, { site: SITE, read_only: true, scripts: false });
  });
}
