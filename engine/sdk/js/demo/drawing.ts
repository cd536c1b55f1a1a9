// The demo's pictures.
import { formatLength } from "./text.js";

export const PLOT_SPAN = 60_000;

export interface Point {
  age: number;
  value: number;
  low: number;
  high: number;
}

export const colour = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Clears a canvas, and returns a pen that draws in CSS pixels, with the canvas's size in them. */
function begin(canvas: HTMLCanvasElement): [CanvasRenderingContext2D, number, number] {
  const { clientWidth, clientHeight } = canvas;
  canvas.width = clientWidth * devicePixelRatio;
  canvas.height = clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(devicePixelRatio, devicePixelRatio);
  return [pen, clientWidth, clientHeight];
}

/** Dots whose periods divide 12 s, so that they line up at each multiple of it. */
export function drawOrbits(canvas: HTMLCanvasElement, time: number): void {
  const RINGS = 6;
  const [pen, width, height] = begin(canvas);
  pen.translate(width / 2, height / 2);
  pen.lineCap = "round";
  for (let ring = 1; ring <= RINGS; ++ring) {
    const radius = (ring / RINGS) * (Math.min(width, height) / 2 - 6);
    const angle = 2 * Math.PI * ((((RINGS + 1 - ring) * time) / 12_000) % 1) - Math.PI / 2;
    const arc = (length: number, thickness: number, opacity: number): void => {
      Object.assign(pen, { lineWidth: thickness, globalAlpha: opacity });
      pen.beginPath();
      pen.arc(0, 0, radius, angle - length, angle);
      pen.stroke();
    };
    pen.strokeStyle = colour(ring % 2 === 0 ? "accent" : "second");
    arc(2 * Math.PI, 1, 0.2);
    arc(0.9, 4, 0.35);
    arc(0.001, 10, 1);
  }
}

/** The runs of points between those that have no value. */
function stretches(points: Point[]): Point[][] {
  const runs: Point[][] = [[]];
  for (const point of points) {
    if (Number.isNaN(point.value)) runs.push([]);
    else runs[runs.length - 1].push(point);
  }
  return runs.filter((run) => run.length > 0);
}

/** A line within a band, with the newest point on the right. */
export function drawPlot(canvas: HTMLCanvasElement, points: Point[], ink: string, signed: boolean): void {
  const [LEFT, TOP, BOTTOM] = [62, 8, 24];
  const [pen, width, height] = begin(canvas);
  const runs = stretches(points);
  const reach = Math.max(0.1, ...runs.flat().map(({ low, high }) => Math.max(-low, high)));
  const decade = 10 ** Math.floor(Math.log10(reach));
  const most = Math.ceil(reach / decade) * decade;
  const least = signed ? -most : 0;
  const x = (age: number): number => width - (age / PLOT_SPAN) * (width - LEFT);
  const y = (value: number): number => TOP + ((most - value) / (most - least)) * (height - TOP - BOTTOM);

  Object.assign(pen, { font: "12px system-ui, sans-serif", fillStyle: colour("dim"), textAlign: "right" });
  for (const value of [least, (least + most) / 2, most]) {
    pen.fillText(formatLength(value), LEFT - 8, y(value) + 4);
    pen.fillRect(LEFT, y(value), width, 0.3);
  }
  pen.fillText("now", width, height - 4);
  pen.textAlign = "left";
  pen.fillText(`${PLOT_SPAN / 1000} s ago`, LEFT, height - 4);

  Object.assign(pen, { fillStyle: colour(ink), strokeStyle: colour(ink), lineWidth: 2 });
  for (const run of runs) {
    pen.globalAlpha = 0.2;
    pen.beginPath();
    for (const { age, high } of run) pen.lineTo(x(age), y(high));
    for (const { age, low } of [...run].reverse()) pen.lineTo(x(age), y(low));
    pen.fill();
    pen.globalAlpha = 1;
    pen.beginPath();
    for (const { age, value } of run) pen.lineTo(x(age), y(value));
    pen.stroke();
  }
}
