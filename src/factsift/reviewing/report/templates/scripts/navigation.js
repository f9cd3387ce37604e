// Where the reader is. The address holds the view and its filters, so a reload and Back both lead to them.

import { sectionOf } from "./elements.js";

// By name. A view may have `show(filters, place)`, `place()` and `onKey(key)`.
export const views = {};

// The reader's place at each address, and the last address of each view.
const memory = { places: {}, addresses: {}, ...recalled() };
let shown = null;

// A browser may keep a file on the disk from storing anything.
function recalled() {
  try {
    return JSON.parse(sessionStorage.getItem(`places ${location.pathname}`));
  } catch {
    return {};
  }
}

export function addressOf(view, filters = {}) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return `#${view}${query && "?"}${query}`;
}

function whereNow() {
  const [name, query] = location.hash.slice(1).split("?");
  const view = Object.hasOwn(views, name) ? name : "facts";
  return { view, filters: Object.fromEntries(new URLSearchParams(query)), address: location.hash };
}

export function currentView() {
  return views[shown.view];
}

function rememberPlace() {
  if (shown) memory.places[shown.address] = { top: scrollY, ...currentView().place?.() };
}

function showTabs() {
  memory.addresses[shown.view] = shown.address || "#facts";
  const current = sectionOf(shown.view).dataset.tab ?? shown.view;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.dataset.to === current ? "page" : null;
    tab.href = memory.addresses[tab.dataset.to] ?? `#${tab.dataset.to}`;
  }
}

// Puts a change that the view has shown already into the address. `isStep` makes it one that Back takes back.
export function noteFilters(filters, { isStep = false } = {}) {
  if (isStep) rememberPlace();
  history[isStep ? "pushState" : "replaceState"](null, "", addressOf(shown.view, filters));
  shown = whereNow();
  showTabs();
}

async function showView() {
  rememberPlace();
  shown = whereNow();
  const [section, place] = [sectionOf(shown.view), memory.places[shown.address]];
  for (const other of document.querySelectorAll("[data-view]")) other.hidden = other !== section;
  showTabs();
  section.focus({ preventScroll: true });
  await currentView().show?.(shown.filters, place);
  scrollTo(0, place?.top ?? 0);
}

export function startNavigation() {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", showView);
  addEventListener("pagehide", () => {
    rememberPlace();
    try {
      sessionStorage.setItem(`places ${location.pathname}`, JSON.stringify(memory));
    } catch {
      // The filters are still in the address.
    }
  });
  return showView();
}
