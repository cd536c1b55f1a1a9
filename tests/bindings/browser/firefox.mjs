// Headless Firefox, driven over WebDriver BiDi. It takes any certificate.
import assert from "node:assert/strict";
import { once } from "node:events";
import { networkInterfaces } from "node:os";

import { eventually, newFolder, startProgram, WebSocket } from "./support.mjs";

export class Firefox {
  #socket;
  #waiting = new Map();
  #lastId = 0;

  // It runs until the end of `scope`.
  static async start(scope) {
    assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Firefox calls home, so run this through tests/stages");
    const home = newFolder();
    const flags = ["--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0"];
    const listening = /WebDriver BiDi listening on (\S+)\n/;
    const { log } = await startProgram(scope, "firefox-esr", flags, listening, { env: { ...process.env, HOME: home } });
    const browser = new Firefox();
    await browser.#connect(`${log.match(listening)[1]}/session`);
    return browser;
  }

  async #connect(url) {
    this.#socket = new WebSocket(url).on("message", (json) => {
      const message = JSON.parse(json);
      this.#waiting.get(message.id)?.(message);
    });
    await once(this.#socket, "open");
    await this.call("session.new", { capabilities: { alwaysMatch: { acceptInsecureCerts: true } } });
  }

  async call(method, params) {
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ id, method, params }));
    const { result, error, message } = await new Promise((resolve) => this.#waiting.set(id, resolve));
    if (error) throw new Error(`${method}: ${message}`);
    return result;
  }

  // A tab for the length of a test.
  async open(test, url) {
    const { context } = await this.call("browsingContext.create", { type: "tab" });
    test.after(() => this.call("browsingContext.close", { context }));
    await this.call("browsingContext.navigate", { context, url, wait: "interactive" });
    const evaluate = async (source) => {
      const expression = `JSON.stringify((${source}) ?? null)`;
      const answer = await this.call("script.evaluate", { expression, target: { context }, awaitPromise: false });
      if (answer.exceptionDetails) throw new Error(answer.exceptionDetails.text);
      return JSON.parse(answer.result.value);
    };
    return { evaluate, until: (expression) => eventually(() => evaluate(expression).catch(() => false)) };
  }
}
