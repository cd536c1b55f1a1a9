// The demo's words and numbers.

export const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;

/** Leaves text that has not changed alone, so that it can be selected. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function formatLength(ms: number): string {
  const size = Math.abs(ms);
  if (size === 0) return "0";
  const [value, unit] = size < 1 ? [ms * 1000, "µs"] : size < 1000 ? [ms, "ms"] : [ms / 1000, "s"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

export function formatTime(ms: number): string {
  const DAY = 86_400_000;
  return `${Math.floor(ms / DAY)}d ${new Date(ms % DAY).toISOString().slice(11, 23)}`;
}
