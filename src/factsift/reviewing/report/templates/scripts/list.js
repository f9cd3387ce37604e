// A list of facts with filters. Only the rows that have been scrolled to are made, so its length costs little.

import { entityLink, rowElement, showFigures, showVerdict, toggleVerdict } from "./cards.js";
import { correct } from "./correction.js";
import { downloadList } from "./downloads.js";
import { counted, sectionOf, thousands } from "./elements.js";
import { isFresh } from "./facts.js";
import { addressOf, noteFilters } from "./navigation.js";
import { searchEntities, searchFacts } from "./search.js";
import { isLive } from "./server.js";
import { answerFor, verdictListeners, verdictOf } from "./verdicts.js";

const PAGE_SIZE = 8;
const ENTITIES_OFFERED = 6;

// By the value of the filter `show`.
export const KINDS = {
  all: () => true,
  fresh: isFresh,
  open: (fact) => !verdictOf(fact),
  yes: (fact) => verdictOf(fact) === "yes",
  no: (fact) => verdictOf(fact) === "no",
  unsure: (fact) => verdictOf(fact) === "unsure",
  checked: (fact) => fact.get("stated") !== null,
  unchecked: (fact) => fact.get("stated") === null,
  new: (fact) => !fact.isKnown,
  known: (fact) => fact.isKnown,
  wrong: (fact) => fact.get("rival") !== null,
  unstated: (fact) => fact.get("is_unstated") && fact.get("rival") === null,
};

function matching(all, { search, relation, show, score }) {
  const passes = (fact) =>
    KINDS[show](fact) && (!relation || fact.relation.id === relation) && (!score || fact.get("score") >= Number(score));
  return searchFacts(all.filter(passes), search);
}

function relationOptions(all) {
  const sizes = new Map();
  for (const { relation } of all) sizes.set(relation, (sizes.get(relation) ?? 0) + 1);
  const options = [...sizes].map(([{ id, name }, size]) => new Option(`${name} (${thousands(size)})`, id));
  return [new Option("All relations", ""), ...options.sort((a, b) => a.text.localeCompare(b.text))];
}

// `gather(filters)` gives the view's facts. A row stays where it is when it is judged, whatever the filters.
export function listView(name, gather, { noun = "fact", tellsKnown = false } = {}) {
  const part = (selector) => sectionOf(name).querySelector(selector);
  const [form, list, more] = [part("form"), part("ol"), part(".more")];
  const controls = [...form.elements];
  const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && showMore(), { rootMargin: "300px" });
  let [all, matches, filters] = [[], [], {}];

  function showMore(n = PAGE_SIZE) {
    const first = list.children.length;
    list.append(...matches.slice(first, first + n).map((fact) => rowElement(fact, { tellsKnown })));
    if (document.activeElement === more) list.children[first]?.focus();
    more.hidden = list.children.length === matches.length;
    nearEnd.unobserve(more); // so that it tells again if the end is still near
    nearEnd.observe(more);
  }

  function showMatches(n) {
    const chosen = Object.fromEntries(new FormData(form));
    matches = matching(all, chosen);
    const share = matches.length === all.length ? "" : `${thousands(matches.length)} of `;
    part("[role=status]").textContent = share + counted(all.length, noun);
    const href = addressOf(name, { id: filters.id });
    Object.assign(part(".clear"), { href, hidden: href === addressOf(name, filters) });
    const named = searchEntities(chosen.search).slice(0, ENTITIES_OFFERED);
    part(".entities").replaceChildren(...named.map((entity) => entityLink(entity)));
    for (const note of sectionOf(name).querySelectorAll("[data-show]")) note.hidden = note.dataset.show !== chosen.show;
    [list.hidden, part(".empty").hidden] = [!matches.length, matches.length > 0];
    list.replaceChildren();
    showMore(n);
  }

  const focusedRow = () => (list.contains(document.activeElement) ? document.activeElement.closest("li") : null);
  const firstRowInView = () => [...list.children].find((row) => row.getBoundingClientRect().top > 0);

  function move(step) {
    const row = focusedRow();
    if (row && step > 0 && !row.nextElementSibling) showMore();
    (row ? (step > 0 ? row.nextElementSibling : row.previousElementSibling) : firstRowInView())?.focus();
  }

  form.oninput = ({ target }) => {
    const isTyping = target.matches("input") && Boolean(filters[target.name]);
    filters = { ...filters, [target.name]: target.value };
    noteFilters(filters, { isStep: !isTyping });
    showMatches();
  };
  form.onsubmit = (event) => event.preventDefault();
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("input") || event.isComposing) return;
    event.preventDefault();
    list.firstElementChild?.focus();
  };
  more.onclick = () => showMore();
  for (const button of sectionOf(name).querySelectorAll("[data-kind]")) {
    button.onclick = () => downloadList(matches, name, button.dataset.kind);
  }
  verdictListeners.push(() => [...list.children].forEach(showVerdict));

  return {
    async show(wanted, place) {
      [filters, all] = [wanted, await gather(wanted)];
      form.elements.relation.replaceChildren(...relationOptions(all));
      form.reset();
      for (const control of controls.filter(({ name }) => wanted[name])) {
        control.value = wanted[control.name];
        if (control.selectedIndex < 0) control.selectedIndex = 0;
      }
      showMatches(Math.max(place?.nRows ?? 0, PAGE_SIZE));
      [...list.children].find((row) => row.fact.key === place?.focused)?.focus({ preventScroll: true });
    },
    place: () => ({ nRows: list.children.length, focused: focusedRow()?.fact.key }),
    showFigures: () => [...list.children].forEach(showFigures),
    onUndo: (key) => [...list.children].find((row) => row.fact.key === key)?.focus(),
    onKey(key) {
      const row = isLive && focusedRow();
      if (key === "/") form.elements.search.focus();
      else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
      else if (row && answerFor(key)) toggleVerdict(row.fact, answerFor(key));
      else if (row && key === "c") correct(row.fact);
      else if (row && key === "t") row.querySelector("[name=around]")?.click();
      else return false;
      return true;
    },
  };
}
