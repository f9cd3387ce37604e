// Files to take away. The server encodes them, and keeps their text from being run as formulas.

import { probabilityOf } from "./cards.js";
import { element } from "./elements.js";
import { describe } from "./facts.js";
import { ask, say, sayFailure } from "./server.js";
import { verdictOf } from "./verdicts.js";

const COLUMNS = ["key", "head", "relation", "tail", "verdict", "head_name", "tail_name", "evidence", "document"];
const COLUMNS_IF_FILLED = ["page", "unit", "conflict", "score", "stated", "probability", "first_run"];

export async function download(name, path, content) {
  say(`Preparing ${name}…`);
  try {
    const href = URL.createObjectURL(await (await ask(path, content)).blob());
    element("a", { href, download: name }).click();
    say(`Downloaded ${name}.`);
  } catch (error) {
    sayFailure(`Not downloaded. ${error.message}`);
  }
}

export function downloadList(shown, name, kind) {
  const rows = shown.map((fact) => ({
    ...describe(fact),
    key: fact.key,
    verdict: verdictOf(fact),
    probability: probabilityOf(fact),
  }));
  const cellsOf = (column) => rows.map((row, at) => row[column] || shown[at].get(column));
  const columns = [...COLUMNS, ...COLUMNS_IF_FILLED]
    .map((column) => [column, cellsOf(column)])
    .filter(([column, cells]) => COLUMNS.includes(column) || cells.some((cell) => cell !== null));
  return download(`${name}.${kind}`, "download", { kind, columns: Object.fromEntries(columns) });
}
