// Stepping through drawn facts, one at a time.

import { answerButtons, remarksOn, showAnswer, tripleParts } from "./cards.js";
import { correct } from "./correction.js";
import { counted, element, sectionOf } from "./elements.js";
import { currentView, noteFilters } from "./navigation.js";
import { passageElement } from "./sentences.js";
import { ANSWERS, answerFor, judge, verdictListeners, verdictOf } from "./verdicts.js";

export function deckView(name, drawn) {
  const part = (selector) => sectionOf(name).querySelector(selector);
  const isDrawn = { isDrawn: true };
  let place = 0; // One past the last fact is the closing card.
  let isSaving = false;

  function nextOpen(start) {
    const found = drawn.findIndex((fact, at) => at >= start && !verdictOf(fact));
    return found < 0 ? drawn.length : found;
  }

  function goTo(wanted) {
    place = Math.min(Math.max(wanted, 0), drawn.length);
    const fact = drawn[place];
    const keepsFocus = fact && part(".controls").contains(document.activeElement);
    [part(".asking").hidden, part(".finished").hidden] = [!fact, Boolean(fact)];
    if (fact) {
      const passages = fact.passages.map((passage, at) => passageElement(passage, at ? null : fact.get("page")));
      part(".claim").replaceChildren(...tripleParts(fact).filter(Boolean));
      part(".subject").replaceChildren(...passages, ...(fact.isKnown ? [] : remarksOn(fact)));
    }
    showProgress();
    if (currentView() !== view) return;
    noteFilters({ at: fact?.key ?? "end" });
    if (!keepsFocus) part(fact ? ".claim" : ".finished h2").focus({ preventScroll: true });
    if (part(".deck").getBoundingClientRect().top < 0) scrollTo(0, 0);
  }

  function showProgress() {
    const given = drawn.map(verdictOf);
    const count = (answer) => given.filter((verdict) => verdict === answer).length;
    for (const [at, mark] of marks.entries()) mark.className = `${given[at]} ${at === place ? "current" : ""}`;
    part("[role=status]").textContent = drawn[place] ? `Fact ${place + 1} of ${drawn.length}` : "The end";
    part(".tally").textContent = Object.keys(ANSWERS)
      .map((answer) => `${count(answer)} ${answer}`)
      .join(" · ");
    part(".finished h2").textContent = count("") ? `${counted(count(""), "fact")} still unanswered` : "All answered";
    if (drawn[place]) showAnswer(part(".controls"), drawn[place]);
  }

  // What is pressed while a verdict is on its way would be about a fact that is not yet shown.
  async function answerWith(save) {
    if (isSaving || !drawn[place]) return;
    isSaving = true;
    const asked = place;
    if ((await save(drawn[asked])) && place === asked) goTo(nextOpen(asked + 1));
    isSaving = false;
  }

  const answer = (verdict) => answerWith((fact) => judge(fact, verdict, isDrawn));
  const putRight = () => answerWith((fact) => correct(fact, isDrawn));
  const marks = drawn.map((_, at) => element("span", { onclick: () => goTo(at) }));
  part(".strip").append(...marks);
  part(".answers").append(...answerButtons((label) => [label, " ", element("kbd", {}, label[0])], answer));
  part("[name=correct]").onclick = putRight;
  for (const button of sectionOf(name).querySelectorAll("[data-step]")) {
    button.onclick = () => goTo(place + Number(button.dataset.step));
  }
  verdictListeners.push(showProgress);

  const placeOf = (key) => (key === "end" ? drawn.length : drawn.findIndex((fact) => fact.key === key));
  const view = {
    show: ({ at }) => goTo(placeOf(at) < 0 ? nextOpen(0) : placeOf(at)),
    onUndo: (key) => placeOf(key) >= 0 && goTo(placeOf(key)),
    onKey(key) {
      if (answerFor(key)) answer(answerFor(key));
      else if (key === "c") putRight();
      else if (key === "t") part(".asking:not([hidden]) [name=around]")?.click();
      else if (key === "arrowleft" || key === "k") goTo(place - 1);
      else if (key === "arrowright" || key === "j") goTo(place + 1);
      else return false;
      return true;
    },
  };
  return view;
}
