import { Client } from "./client.js";
import type { Core } from "./core.js";
import { Link } from "./link.js";
import type { Options, Outcome } from "./types.js";

/** After these the device may have slept, or changed network. */
const WAKE_EVENTS = ["visibilitychange", "resume", "online"];

/** A client that keeps itself in sync over WebSocket. */
export class ShardClock extends Client {
  private readonly links: Link[] = [];
  private timer?: ReturnType<typeof setTimeout>;
  private lastOutcome?: Outcome;
  private readonly wake = (): void => this.resync();

  /** Use `connect`. */
  constructor(core: Core, urls: readonly string[], options: Options) {
    if (urls.length === 0) throw new RangeError("shardclock: give the URL of at least one server");
    super(core, urls.length, options);
    const received = (bytes: Uint8Array): void => {
      this.lastOutcome = this.receive(bytes);
      this.sendDue();
    };
    try {
      for (const url of urls) this.links.push(new Link(url, core.platform.WebSocket, { opened: this.wake, received }));
    } catch (error) {
      this.close();
      throw error;
    }
    for (const name of WAKE_EVENTS) globalThis.addEventListener?.(name, this.wake, true);
  }

  /** Waits until a server has given it the time. After `timeout` it rejects with the cause, and the clock tries on. */
  async ready(timeout = 10_000): Promise<void> {
    const deadline = this.localClock() + timeout;
    for (let now = this.read(); now.state === "unsynced" || now.hinted; now = this.read()) {
      if (this.localClock() > deadline) {
        throw new Error(`shardclock: no time from ${this.links.map((link) => link.url).join(", ")}: ${this.cause()}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }

  override resync(): void {
    super.resync();
    this.sendDue();
  }

  /** Closes its sockets too, which lets Node exit. */
  override close(): void {
    for (const name of WAKE_EVENTS) globalThis.removeEventListener?.(name, this.wake, true);
    clearTimeout(this.timer);
    for (const link of this.links) link.close();
    super.close();
  }

  private sendDue(): void {
    for (let ping = this.poll(); ping !== undefined; ping = this.poll()) this.links[ping.server].send(ping.bytes);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.sendDue(), Math.max(1, Math.ceil(this.nextPoll() - this.localClock())));
  }

  private cause(): string {
    if (this.read().serversDisagree) return "the servers disagree";
    if (this.lastOutcome !== undefined) return `the last reply was ${this.lastOutcome}`;
    if (!this.links.some((link) => link.isOpen)) return "the WebSocket does not open";
    return "pings get no reply, as when the session is missing, expired or under another key";
  }
}
