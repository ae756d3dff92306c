// Drives headless Chromium through the DevTools protocol, over a pipe.
"use strict";

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const keyCodes = { Tab: 9, Enter: 13, " ": 32, End: 35, Home: 36, ArrowLeft: 37, ArrowRight: 39 };

class Chromium {
  constructor() {
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), "probate-chromium-"));
    const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
      "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
      // A scroll that a key has begun would still move the page under the next click.
      "--disable-smooth-scrolling", "--remote-debugging-pipe", `--user-data-dir=${this.profile}`];
    if (process.getuid() === 0) flags.push("--no-sandbox");
    const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
    this.process = spawn(process.env.CHROMIUM || "chromium", flags, { stdio });
    this.process.on("exit", (status) => {
      if (!this.closing) throw new Error(`Chromium ended early, with status ${status}`);
    });
    this.calls = new Map();
    this.events = [];
    let unread = "";
    this.process.stdio[4].setEncoding("utf8").on("data", (chunk) => {
      const messages = (unread + chunk).split("\0");
      unread = messages.pop();
      for (const message of messages) this.receive(JSON.parse(message));
    });
  }

  receive(message) {
    if (message.id) return this.calls.get(message.id)(message);
    this.events.push(message);
    if (message.method === "Page.loadEventFired" && this.loaded) this.loaded();
  }

  async send(method, params = {}) {
    const id = this.calls.size + 1;
    const reply = new Promise((resolve) => this.calls.set(id, resolve));
    this.process.stdio[3].write(JSON.stringify({ id, method, params, sessionId: this.sessionId }) + "\0");
    const { error, result } = await reply;
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  // Opens a file in a new tab.
  async open(file, { hash = "", width = 1280, height = 900, scheme = "light", scripts = true } = {}) {
    this.sessionId = undefined;
    if (this.targetId) await this.send("Target.closeTarget", { targetId: this.targetId });
    this.targetId = (await this.send("Target.createTarget", { url: "about:blank" })).targetId;
    this.sessionId = (await this.send("Target.attachToTarget", { targetId: this.targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Network", "Log"]) await this.send(`${domain}.enable`);
    await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
    await this.send("Emulation.setScriptExecutionDisabled", { value: !scripts });
    this.events = [];
    const loaded = new Promise((resolve) => (this.loaded = resolve));
    await this.send("Page.navigate", { url: pathToFileURL(file).href + hash });
    await loaded;
  }

  // Calls a function in the page.
  async run(code, ...values) {
    const expression = `(${code})(...${JSON.stringify(values)})`;
    const reply = await this.send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.exception.description);
    return reply.result.value;
  }

  // The text of each element that matches and is on show.
  texts(selector) {
    return this.run((css) => [...document.querySelectorAll(css)]
      .filter((each) => each.getClientRects().length > 0).map((each) => each.textContent), selector);
  }

  async click(selector) {
    const place = await this.run((css) => {
      const element = document.querySelector(css);
      element.scrollIntoView({ block: "center" });
      const box = element.getBoundingClientRect();
      return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    }, selector);
    for (const type of ["mousePressed", "mouseReleased"]) {
      await this.send("Input.dispatchMouseEvent", { type, ...place, button: "left", clickCount: 1 });
    }
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      const text = { Enter: "\r", " ": " " }[key];
      for (const type of ["keyDown", "keyUp"]) {
        await this.send("Input.dispatchKeyEvent", { type, key, text, windowsVirtualKeyCode: keyCodes[key] });
      }
      await this.settle();
    }
  }

  settle() {
    return this.run(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }

  async close() {
    this.sessionId = undefined;
    this.closing = true;
    await Promise.all([once(this.process, "exit"), this.send("Browser.close")]);
    fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

module.exports = { Chromium };
