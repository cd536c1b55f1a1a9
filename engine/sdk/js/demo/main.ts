// The demo page. It syncs to the server that it came from; a session follows a # in its URL.
import { connect, Reading } from "../src/browser.js";
import { drawOrbits, drawPlot, formatLength, PLOT_SPAN } from "./drawing.js";

const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const canvas = (id: string): HTMLCanvasElement => element(id) as HTMLCanvasElement;

function show(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function formatTime(ms: number): string {
  const DAY = 86_400_000;
  return `${Math.floor(ms / DAY)}d ${new Date(ms % DAY).toISOString().slice(11, 23)}`;
}

async function main(): Promise<void> {
  const url = new URL(".", location.href).href.replace(/^http/, "ws");
  const clock = await connect(url, { session: location.hash.slice(1) || undefined });
  Object.assign(window, { clock }); // For the console.
  show("resolution", formatLength(clock.resolution));
  let history: (Reading & { local: number })[] = [];

  function sample(): void {
    const local = clock.localClock();
    const now = clock.read(local);
    if (now.state === "unsynced") return;
    history = history.filter((old) => local - old.local <= PLOT_SPAN && old.steps === now.steps);
    history.push({ ...now, local });
    const offsets = history.map((old) => {
      const expected = now.time - (local - old.local);
      const [value, low, high] = [old.time, old.earliest, old.latest].map((time) => time - expected);
      return { age: local - old.local, value, low, high };
    });
    const trips = history.map((old) => ({ age: local - old.local, value: old.rtt, low: 0, high: old.rtt }));
    drawPlot(canvas("offset-plot"), offsets, "accent", true);
    drawPlot(canvas("rtt-plot"), trips, "second", false);
    show("problem", now.sessionExpired ? "the session has expired" : "");
    show("bound", `± ${formatLength(Math.max(now.time - now.earliest, now.latest - now.time))}`);
    show("rtt", formatLength(now.rtt));
    show("timeline", now.timeline);
    show("drift", `${now.driftPpm.toFixed(1)} ppm`);
  }

  function frame(): void {
    requestAnimationFrame(frame);
    const now = clock.read();
    show("state", (element("state").className = now.state));
    if (now.state === "unsynced") return;
    show("time", formatTime(now.time));
    show("tick", now.tick.toLocaleString("en"));
    drawOrbits(canvas("orbits"), now.time);
  }

  setInterval(sample, 200);
  frame();
  await clock.ready();
}

element("another").onclick = (event) => {
  event.preventDefault();
  open(location.href, "_blank", "popup,noopener,width=1080,height=640");
};
main().catch((error: Error) => show("problem", error.message));
