import { badNumber, checkUrl } from "./arguments.js";
import { Client } from "./client.js";
import type { Core } from "./core.js";
import { Link } from "./link.js";
import type { Options, Outcome } from "./types.js";

/** After these the timers may have been throttled, or the network may have changed. */
const WAKE_EVENTS = ["visibilitychange", "resume", "online"];

/** A client that keeps itself in sync over WebSocket. */
export class ShardClock extends Client {
  private readonly Socket: typeof WebSocket;
  private links: Link[] = [];
  private timer?: ReturnType<typeof setTimeout>;
  private lastOutcome?: Outcome;
  private readonly wake = (): void => {
    this.startBurst();
    this.sendDue();
  };

  /** Use `connect`. */
  constructor(core: Core, urls: readonly string[], options: Options) {
    if (urls.length === 0) throw new RangeError("shardclock: give the URL of at least one server");
    super(core, urls.length, options);
    this.Socket = core.platform.WebSocket;
    try {
      this.links = this.openLinks(urls);
    } catch (error) {
      this.close();
      throw error;
    }
    for (const name of WAKE_EVENTS) globalThis.addEventListener?.(name, this.wake, true);
  }

  /** Waits until a server has given it the time. After `timeout` it rejects with the cause, and the clock tries on. */
  async ready(timeout = 10_000): Promise<void> {
    if (typeof timeout !== "number" || Number.isNaN(timeout)) throw badNumber("the timeout", "milliseconds", timeout);
    const deadline = this.localClock() + timeout;
    for (let now = this.read(); now.state === "unsynced" || now.hinted; now = this.read()) {
      if (this.localClock() > deadline) {
        throw new Error(`shardclock: no time from ${this.links.map((link) => link.url).join(", ")}: ${this.problem()}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }

  /** Syncs to other servers from now on, and keeps the time: on the same timeline there is no step. */
  replaceServers(urls: string | readonly string[]): void {
    let unwanted = this.openLinks([urls].flat());
    try {
      super.replaceServerCount(unwanted.length);
      [this.links, unwanted] = [unwanted, this.links];
      this.lastOutcome = undefined;
    } finally {
      for (const link of unwanted) link.close();
    }
  }

  /** Its servers need URLs. */
  override replaceServerCount(): never {
    throw new TypeError("shardclock: use replaceServers");
  }

  /** Why it is not in sync, and what may mend that. Empty while it is. */
  problem(): string {
    const now = this.read();
    if (now.sessionExpired) return "the session has expired; give it a new one";
    if (now.serversDisagree) return "the servers disagree; check that they are all of one cluster";
    if (now.state === "synced") return "";
    if (!this.links.some((link) => link.isOpen)) return "the WebSocket does not open; check that the server is running";
    if (this.lastOutcome === undefined || this.links.every((link) => !link.isAnswering)) {
      return "pings get no reply, as when the session is missing, expired or under another key";
    }
    if (this.lastOutcome === "server_unsynced") return "the server has no time yet; `shardclock doctor` there says why";
    if (this.lastOutcome === "accepted") return "the server has lost its source; `shardclock doctor` there says why";
    return `the last reply was ${this.lastOutcome}`;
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

  protected override pingsAreDue(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.sendDue());
  }

  /** Opens all of them, or throws and opens none. */
  private openLinks(urls: readonly string[]): Link[] {
    const received = (bytes: Uint8Array): void => {
      this.lastOutcome = this.receive(bytes);
      this.sendDue();
    };
    const links: Link[] = [];
    try {
      for (const url of urls) links.push(new Link(checkUrl(url), this.Socket, { opened: this.wake, received }));
    } catch (error) {
      for (const link of links) link.close();
      throw error;
    }
    return links;
  }

  private sendDue(): void {
    for (let ping = this.poll(); ping !== undefined; ping = this.poll()) this.links[ping.server].send(ping.bytes);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.sendDue(), Math.max(1, Math.ceil(this.nextPoll() - this.localClock())));
  }
}
