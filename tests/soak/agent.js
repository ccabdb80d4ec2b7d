// One agent of the soak. It notes what each command claims to have done, to compare with what its pages report.

import assert from "node:assert/strict";
import { findRef } from "../support/index.js";

/** Clicks and keys go round these, so that each can be told from its neighbours. */
const LETTERS = [..."abcdefghijklmnop"];

export const PAGE = `<h1></h1><label>Note <input id=note></label> <button id=keys>Keys</button> <output></output>
  <p>${LETTERS.map((letter) => `<button id=${letter}>Buy ${letter}</button>`).join(" ")}</p>
  <ul>${LETTERS.map((letter) => `<li><a href="#${letter}">Seed ${letter}</a> costs little`).join("")}</ul>
  <script>
    const query = new URLSearchParams(location.search);
    const tell = (kind, what) => report(kind + " " + query.get("agent"), what);
    const output = document.querySelector("output");
    document.querySelector("h1").textContent = document.title = "Shop " + query.get("agent");
    tell(query.get("load") === "lent" ? "lent" : "load", query.get("load"));
    onclick = ({ target }) => target.id.length === 1 && tell("click", (output.value = target.id));
    keys.onkeydown = ({ key, isTrusted }) => isTrusted || tell("key", (output.value = key));
    const home = query.get("load") === "lent" && [screenX, screenY, outerWidth].join();
    onkeydown = ({ key, isTrusted }) => isTrusted && [screenX, screenY, outerWidth].join() !== home && tell("stray", key);
    note.oninput = () => note.value && tell("fill", note.value);
  </script>`;

/** How long after a kill a call may still meet the dying host. */
const DYING_MS = 2000;

/** Each step, and how often it is taken. Those marked `own` are not taken on a borrowed tab. */
const STEPS = [
  [14, (agent) => agent.act("click", (letter) => ["click", `#${letter}`])],
  [6, (agent) => agent.act("click", (letter) => ["click", "--role", "button", "--name", `Buy ${letter}`])],
  [6, (agent) => agent.clickByRef()],
  [14, (agent) => agent.act("fill", (token) => ["fill", "--label", "Note", "--value", token])],
  [8, (agent) => agent.act("key", (letter) => ["press", letter, "--selector", "#keys"])],
  [3, (agent) => agent.onTab("hover", "#keys")],
  [2, (agent) => agent.onTab("scroll", "--direction", agent.pick(["top", "bottom"]))],
  [12, (agent) => agent.read("observe")],
  [4, (agent) => agent.read("read")],
  [6, (agent) => agent.read("find", "Shop")],
  [2, (agent) => agent.read("get-html")],
  [3, (agent) => agent.onTab("wait", "--text", `Shop ${agent.index}`)],
  [2, (agent) => agent.onTab("console")],
  [2, (agent) => agent.run(["tab", "list"])],
  [2, (agent) => agent.trespass()],
  [4, (agent) => agent.act("load", (token) => ["navigate", agent.url(token)]), "own"],
  [1, (agent) => agent.replaceTab(), "own"],
  [0.2, (agent) => agent.stop().then(() => agent.start()), "own"],
];

export class Agent {
  #run;
  #random;
  #commands = 0;
  #generation = 0;
  #session;
  #ownTab;
  #tab;
  /** By kind, each action in turn: `{ what, effect }`. */
  #claims = { click: [], key: [], fill: [], load: [] };

  constructor(run, index, personsTab, random) {
    this.#run = run;
    this.#random = random;
    Object.assign(this, { index, personsTab });
  }

  async work(commands, borrows, signal) {
    await this.start();
    for (let borrowed = 0; borrowed < borrows || this.#commands < commands; ) {
      if (borrowed < borrows && this.#commands >= (commands * (borrowed + 0.3)) / borrows) {
        await this.#borrow();
        for (let left = 3 + this.#random() * 20; left > 0; left--) await this.#step(signal);
        await this.#giveBack();
        borrowed++;
      } else {
        await this.#step(signal);
      }
    }
    await this.stop();
  }

  /** Where the pages' reports and the commands' results disagree. */
  discrepancies() {
    const reports = (kind) => this.#run.rig.server.reports(`${kind} ${this.index}`);
    const found = reports("lent").length === 1 ? [] : [`the tab lent to agent ${this.index} was reloaded`];
    // The person's keys may reach a tab in their own window, once the popup has closed, but never one elsewhere.
    if (reports("stray").length)
      found.push(`the person's keys reached agent ${this.index}: ${reports("stray")}`);
    for (const [kind, claims] of Object.entries(this.#claims)) {
      const happened = reports(kind);
      let next = 0;
      const lie = claims.find(({ what, effect }) => {
        const did = happened[next] === what;
        next += did;
        return did ? effect === "none" : effect === "ok";
      });
      const where = `agent ${this.index}, ${kind} ${next}: the page reports [${happened.slice(Math.max(next - 1, 0), next + 3)}]`;
      if (lie) found.push(`${where}, but ${lie.what} was said to be ${lie.effect}`);
      else if (next < happened.length) found.push(`${where}, which is more than was asked for`);
    }
    return found;
  }

  pick(choices) {
    return choices[Math.floor(this.#random() * choices.length)];
  }

  url(token) {
    return `${this.#run.page}?agent=${this.index}&load=${token}`;
  }

  /** Runs a command, which may fail only for an `expected` reason or because its host was killed. */
  async run(words, { expected = [], meanwhile } = {}) {
    const run = this.#run;
    const began = Date.now();
    const call = run.rig.bsk.with({ env: { BSK_SESSION: this.#session ?? "" } }).start(...words);
    await meanwhile?.(call);
    const { code, stdout, stderr } = await call.done;
    this.#commands++;
    run.commands++;
    const said = `agent ${this.index}: bsk ${words.join(" ")} exited ${code}\n${stdout}\n${stderr}`;
    assert.ok(stdout.startsWith("{"), said);
    const result = JSON.parse(stdout);
    if (code === 0) return { result, effect: "ok" };
    const { reason, effect_state: effect } = result.data;
    if (expected.includes(reason)) return { reason, effect };
    assert.ok(reason === "connection_lost" && run.killedAt > began - DYING_MS, said);
    run.cut[effect ?? "read"] = (run.cut[effect ?? "read"] ?? 0) + 1;
    return { cut: true, effect };
  }

  /** Repeats a command that is safe to repeat, until one is not cut short. `done` is how a repeat then fails. */
  async #insist(words, { done, ...options } = {}) {
    for (let expected = []; ; expected = [done]) {
      const outcome = await this.run(words, { ...options, expected });
      if (!outcome.cut) return outcome.result;
    }
  }

  onTab(...words) {
    return this.run([...words, "--tab-id", this.#tab]);
  }

  #next(kind) {
    const count = this.#claims[kind].length;
    return kind === "click" || kind === "key" ? LETTERS[count % LETTERS.length] : `t${count}`;
  }

  async act(kind, words, send = (all) => this.onTab(...all)) {
    const what = this.#next(kind);
    const outcome = await send(words(what));
    assert.ok(outcome.effect, `a failed ${kind} has no effect_state`);
    this.#claims[kind].push({ what, effect: outcome.effect });
    return outcome;
  }

  async read(...words) {
    const { result } = await this.onTab(...words);
    if (result)
      assert.deepEqual(new Set(JSON.stringify(result).match(/Shop \d/g)), new Set([`Shop ${this.index}`]));
    return result;
  }

  async clickByRef() {
    const page = await this.read("snapshot", "--max-tokens", "0");
    if (page) await this.act("click", (letter) => ["click", findRef(page.text, "button", `Buy ${letter}`)]);
  }

  /** Clicks in a tab that this session does not hold, which must do nothing. */
  async trespass() {
    const tab = this.#tab === this.personsTab ? this.#run.rig.person.firstTabId : this.personsTab;
    const send = (words) => this.run([...words, "--tab-id", tab], { expected: ["agent_window_scope"] });
    assert.notEqual((await this.act("click", (letter) => ["click", `#${letter}`], send)).effect, "ok");
  }

  async start() {
    const name = `soak-${this.index}-${this.#generation++}`;
    const started = await this.#insist(["session", "start", "--name", name]);
    [this.#session, this.windowId] = [name, started.agent_window_id];
    await this.replaceTab();
  }

  async stop() {
    await this.#insist(["session", "stop"], { done: "session_not_found" });
  }

  /** Opens a tab and closes the session's others, among them any whose opening was cut short. */
  async replaceTab() {
    let opened;
    while (!opened) {
      const words = (token) => ["tab", "create", "--url", this.url(token)];
      opened = (await this.act("load", words, (all) => this.run(all))).result;
    }
    this.#tab = this.#ownTab = opened.tab_id;
    for (const { tab_id } of (await this.#insist(["tab", "list", "--scope", "agent"])).tabs) {
      if (tab_id !== opened.tab_id) await this.#insist(["tab", "close", tab_id], { done: "tab_not_found" });
    }
    const open = await this.#run.rig.witness.tabs.query({ windowId: opened.window_id });
    assert.deepEqual(
      open.map((tab) => tab.id),
      [opened.tab_id],
    );
    this.windowId = opened.window_id;
  }

  #step(signal) {
    signal.throwIfAborted();
    const steps = STEPS.filter(([, , own]) => !own || this.#tab === this.#ownTab);
    let left = this.#random() * steps.reduce((sum, [weight]) => sum + weight, 0);
    const [, step] = steps.find(([weight]) => {
      left -= weight;
      return left < 0;
    });
    return step(this);
  }

  async #borrow() {
    const run = this.#run;
    const meanwhile = (call) => run.rig.person.allow(call);
    const ask = () => this.#insist(["tab", "borrow", this.personsTab], { meanwhile });
    // The person answers one request at a time.
    run.asking = Promise.resolve(run.asking).then(ask);
    await run.asking;
    run.borrows++;
    this.#tab = this.personsTab;
    assert.equal((await run.rig.witness.tabs.get(this.personsTab)).windowId, this.windowId);
  }

  async #giveBack() {
    const { person, witness } = this.#run.rig;
    await this.#insist(["tab", "return", this.personsTab], { done: "agent_window_scope" });
    this.#tab = this.#ownTab;
    assert.equal((await witness.tabs.get(this.personsTab)).windowId, person.windowId);
  }
}
