// The estimate of precision, which the server works out anew after each verdict.

import { chances } from "./cards.js";
import { payload } from "./facts.js";
import { views } from "./navigation.js";
import { askJson } from "./server.js";

let isAsking = false;
let isStale = false;

export async function showEstimate() {
  isStale = true;
  if (isAsking) return;
  [isAsking, isStale] = [true, false];
  const estimate = await askJson("estimate").catch(() => null); // The next look at the verdicts says why.
  if (estimate?.run === payload.run) {
    // This is estimate.html, filled in with figures alone.
    for (const place of document.querySelectorAll("[data-estimate]"))
      place.innerHTML = estimate.html[place.dataset.estimate];
    chances.percents = estimate.percents;
    for (const view of Object.values(views)) view.showFigures?.();
  }
  isAsking = false;
  if (isStale) await showEstimate();
}
