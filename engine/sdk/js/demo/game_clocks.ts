// The server's named game clocks. The page asks for their bytes, as a game would get them over its own connection, and
// computes every reading from those and its shard time.
import { GameError, GameRate, Holder } from "../src/browser.js";
import { element, formatTime, setText } from "./text.js";

/** A change takes effect 2 s after its command, so the page hears of it in time. */
const POLL_INTERVAL = 500;
/** For a server that keeps its clocks to itself, or does not answer. */
const RETRY_INTERVAL = 5000;
/** The game time in which a dial turns once. */
const TURN = 4000;

interface NamedBytes {
  name: string;
  bytes: number[];
}

function describe({ numerator, denominator }: GameRate): string {
  if (numerator === 0) return "paused";
  return `at ${denominator === 1 ? numerator : `${numerator}/${denominator}`}× speed`;
}

/** One clock on the page. */
class Card {
  readonly node = (element("clock-card") as HTMLTemplateElement).content.children[0].cloneNode(true) as HTMLElement;
  private holder = new Holder();

  constructor(name: string) {
    setText(this.part("name"), name);
  }

  hear(bytes: Uint8Array): void {
    try {
      this.holder.hear(bytes);
    } catch (error) {
      if (!(error instanceof GameError) || error.code !== "other_clock") throw error;
      // It was removed, and another was made with its name.
      this.holder.close();
      this.holder = new Holder();
      this.holder.hear(bytes);
    }
  }

  draw(shardTime: number): void {
    const [reading, rate] = this.read(shardTime);
    setText(this.part("reading"), Number.isNaN(reading) ? "–" : formatTime(reading));
    setText(this.part("rate"), rate);
    this.node.classList.toggle("full-speed", rate === describe({ numerator: 1, denominator: 1 }));
    this.part("dial").style.transform = `rotate(${(reading / TURN) % 1}turn)`;
  }

  remove(): void {
    this.holder.close();
    this.node.remove();
  }

  /** The reading, and words for what the clock is doing. */
  private read(shardTime: number): [number, string] {
    try {
      const reading = this.holder.read(shardTime);
      const { clock, holding } = this.holder;
      if (clock === undefined || Number.isNaN(reading)) return [NaN, ""];
      return [reading, holding ? "holding, as it heard of a change late" : describe(clock.rateAt(shardTime))];
    } catch (error) {
      // One clock that has overflowed must not stop the others.
      return [NaN, (error as Error).message];
    }
  }

  private part(name: string): HTMLElement {
    return this.node.querySelector(`.${name}`) as HTMLElement;
  }
}

export class GameClocks {
  private readonly cards = new Map<string, Card>();

  /** Keeps the clocks up to date, for as long as the page is open. */
  async follow(): Promise<never> {
    for (;;) {
      const wait = await this.refresh().catch((error: Error) => {
        setText(element("game-note"), `The clocks may be out of date: ${error.message}`);
        return RETRY_INTERVAL;
      });
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  draw(shardTime: number): void {
    for (const card of this.cards.values()) card.draw(shardTime);
  }

  /** Returns how long to wait before the next time. */
  private async refresh(): Promise<number> {
    const patience = new AbortController();
    setTimeout(() => patience.abort(), RETRY_INTERVAL);
    const response = await fetch("clocks", { signal: patience.signal });
    if (response.status === 404) {
      this.update([], "This server keeps its game clocks to itself. Start it with --demo-clocks to show them.");
      return RETRY_INTERVAL;
    }
    if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
    const clocks: NamedBytes[] = await response.json();
    this.update(clocks, clocks.length === 0 ? "There are none yet. Make one with: shardclock clock create world" : "");
    return POLL_INTERVAL;
  }

  private update(clocks: NamedBytes[], note: string): void {
    setText(element("game-note"), note);
    const names = new Set(clocks.map(({ name }) => name));
    for (const [name, card] of this.cards) {
      if (names.has(name)) continue;
      card.remove();
      this.cards.delete(name);
    }
    const list = element("clocks");
    clocks.forEach(({ name, bytes }, place) => {
      const card = this.cards.get(name) ?? new Card(name);
      this.cards.set(name, card);
      if (list.children[place] !== card.node) list.insertBefore(card.node, list.children[place] ?? null);
      card.hear(Uint8Array.from(bytes));
    });
  }
}
