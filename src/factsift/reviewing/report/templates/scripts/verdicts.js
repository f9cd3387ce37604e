// The verdicts, as the server has them. The page shows one only after the server has put it on the disk.

import { element } from "./elements.js";
import { describe, payload } from "./facts.js";
import { askJson, isLive, say, sayFailure } from "./server.js";

export const ANSWERS = { yes: "Yes", no: "No", unsure: "Unsure" };

const POLL_MS = 2000;

// By key, the latest last.
export const verdicts = new Map(isLive ? [] : JSON.parse(document.getElementById("given").textContent));
export const verdictListeners = [];

const undoable = JSON.parse((isLive && sessionStorage.getItem(location.pathname)) || "[]");
let lastSeen = "";
let lastExchange = Promise.resolve();

export function verdictOf(fact) {
  return verdicts.get(fact.key)?.verdict ?? "";
}

export function correctionOf(fact) {
  return verdicts.has(fact.key) ? verdicts.values().find((entry) => entry.corrects === fact.key) : undefined;
}

export function answerFor(key) {
  return Object.keys(ANSWERS).find((answer) => answer[0] === key);
}

// One at a time, so that an old answer never follows a newer one.
function inTurn(task) {
  const done = lastExchange.then(task);
  lastExchange = done.catch(() => {});
  return done;
}

async function exchange(change) {
  const reply = await (change
    ? askJson("verdicts", { ...change, seen: lastSeen })
    : askJson(`verdicts?seen=${lastSeen}`));
  const hasChanged = reply.seen !== lastSeen;
  if (reply.isWhole) verdicts.clear();
  for (const [key, entry] of reply.verdicts) {
    verdicts.delete(key);
    if (entry) verdicts.set(key, entry);
  }
  lastSeen = reply.seen;
  showProblem(reply.problem);
  document.getElementById("newer").hidden = reply.run === payload.run;
  if (hasChanged) for (const listener of verdictListeners) listener();
  return reply.action;
}

function showProblem(text) {
  const notice = document.getElementById("problem");
  notice.hidden = !text;
  if (notice.textContent !== text) notice.textContent = text;
}

function showUndoable() {
  sessionStorage.setItem(location.pathname, JSON.stringify(undoable));
  document.getElementById("undo").ariaDisabled = String(!undoable.length);
}

// Whether the verdicts were saved. `summary` says what they are.
export async function record(fact, entries, summary) {
  const what = `${summary}: ${fact.head.name} · ${fact.relation.name} · ${fact.tail.name}`;
  try {
    await inTurn(async () => undoable.push({ action: await exchange({ verdicts: entries }), key: fact.key, what }));
  } catch (error) {
    sayFailure(`Not saved. ${error.message}`);
    return false;
  }
  showUndoable();
  say(element("b", {}, "Saved. "), what);
  return true;
}

// `isDrawn` tells that the random draw asked for the verdict. An empty one takes the last one back.
export function judge(fact, verdict, { isDrawn = false } = {}) {
  const entry = { ...describe(fact), verdict, drawn_in: isDrawn ? payload.run : "" };
  return record(fact, [entry], ANSWERS[verdict] ?? "No verdict");
}

// The key of the fact whose verdict was undone, if any was.
export function undo() {
  return inTurn(async () => {
    const last = undoable.at(-1);
    if (!last) return say("There is nothing to undo.");
    await exchange({ undoes: last.action });
    undoable.pop();
    showUndoable();
    say(element("b", {}, "Undone. "), last.what);
    return last.key;
  }).catch((error) => sayFailure(`Not undone. ${error.message}`));
}

// Follows what other tabs and commands add.
export async function followVerdicts() {
  const look = () => inTurn(exchange.bind(null, null)).catch((error) => showProblem(error.message));
  setInterval(() => document.hidden || look(), POLL_MS);
  document.addEventListener("visibilitychange", look);
  showUndoable();
  await look();
}
