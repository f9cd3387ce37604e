// The keyboard, and starting the page.

import { deckView } from "./deck.js";
import { download } from "./downloads.js";
import { showEstimate } from "./estimate.js";
import { doubts, facts, payload } from "./facts.js";
import { currentView, startNavigation, views } from "./navigation.js";
import { prepareSearch } from "./search.js";
import { isLive } from "./server.js";
import { followVerdicts, undo, verdictListeners } from "./verdicts.js";
import { readingViews } from "./views.js";

const KEYS_TO_HOLD = ["j", "k", "tab", "arrowleft", "arrowright", "arrowup", "arrowdown", "pageup", "pagedown"];

async function undoLast() {
  const key = await undo();
  if (key) currentView().onUndo?.(key);
}

function onKeyDown(event) {
  const key = event.key.toLowerCase();
  const isEntry = event.target.matches("input, select");
  // A key that is held down must not answer for facts that nobody has read.
  const isHeld = event.repeat && !KEYS_TO_HOLD.includes(key);
  if (isHeld && event.target.matches("button")) event.preventDefault();
  if (isHeld || isEntry || event.altKey || event.target.closest("dialog")) return;
  if (isLive && key === "z") undoLast();
  else if (!event.ctrlKey && !event.metaKey && currentView().onKey?.(key)) event.preventDefault();
}

Object.assign(views, readingViews());
if (isLive) {
  const drawnFrom = (all, places) => places.map((place) => all[place]);
  views.review = deckView("review", drawnFrom(facts, payload.drawn.facts));
  views.audit = deckView("audit", drawnFrom(doubts, payload.drawn.doubts));
  document.getElementById("undo").onclick = (event) => event.detail > 1 || undoLast();
  document.querySelector("#newer button").onclick = () => location.reload();
  for (const button of document.querySelectorAll("[data-filled]")) {
    button.onclick = () => download(button.dataset.filled, "filled");
  }
  await Promise.all([followVerdicts(), showEstimate()]);
  verdictListeners.push(showEstimate);
}
await startNavigation();
addEventListener("keydown", onKeyDown);
setTimeout(prepareSearch, 100);
