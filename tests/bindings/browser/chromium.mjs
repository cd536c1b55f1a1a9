// Headless Chromium, driven over the DevTools protocol's pipe. Test frameworks turn the throttling of tabs off.
import { spawn } from "node:child_process";
import { once } from "node:events";

import { eventually, newFolder } from "./support.mjs";

export class Chromium {
  #waiting = new Map();
  #lastId = 0;

  constructor() {
    const flags = [
      "--headless",
      "--remote-debugging-pipe",
      `--user-data-dir=${newFolder()}`,
      "--disable-gpu",
      "--disable-dev-shm-usage",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      // The harshest throttling, from the first second in the background instead of the fifth minute.
      "--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1",
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ];
    this.process = spawn("chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
    this.exited = once(this.process, "exit");
    let unread = "";
    this.process.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (unread + text).split("\0");
      unread = messages.pop();
      for (const message of messages.map((json) => JSON.parse(json))) this.#waiting.get(message.id)?.(message);
    });
  }

  // It quits when the pipe closes, so also when this process dies.
  async close() {
    this.process.stdio[3].end();
    await this.exited;
  }

  async call(method, params = {}, sessionId = undefined) {
    const id = ++this.#lastId;
    this.process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await new Promise((resolve) => this.#waiting.set(id, resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  // A tab for the length of a test: in front, or in a new window. `script` runs before those of the page.
  async open(test, url, { newWindow = false, script = "" } = {}) {
    const { targetId } = await this.call("Target.createTarget", { url: "about:blank", newWindow });
    test.after(() => this.call("Target.closeTarget", { targetId }));
    const { sessionId } = await this.call("Target.attachToTarget", { targetId, flatten: true });
    const call = (method, params) => this.call(method, params, sessionId);
    const evaluate = async (expression) => {
      const answer = await call("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
      if (answer.exceptionDetails) throw new Error(answer.result.description);
      return answer.result.value;
    };
    await call("Page.enable");
    await call("Page.addScriptToEvaluateOnNewDocument", { source: script });
    await call("Page.navigate", { url });
    return { call, evaluate, until: (expression) => eventually(() => evaluate(expression).catch(() => false)) };
  }
}
