// The samples of docs/programming/browser.md.
import { readSource } from "./support.mjs";

// The port that they name. Each suite has a network of its own.
export const MANUAL_PORT = 12302;

// For each heading that has any, its blocks in order.
export const samples = {};
let heading;
for (const found of readSource("docs/programming/browser.md").matchAll(/^#+ (.*)$|^```(\w*)\n([^]*?)^```$/gm)) {
  const [, title, language, text] = found;
  if (title !== undefined) heading = title;
  else (samples[heading] ??= []).push({ language, text });
}

export const sample = (title, language) => samples[title].find((block) => block.language === language).text;
