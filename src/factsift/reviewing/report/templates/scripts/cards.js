// The elements that show a fact, in a list or on its own.

import { correct } from "./correction.js";
import { counted, element, linkButton, thousands } from "./elements.js";
import { facts, isFresh, looseFact } from "./facts.js";
import { addressOf } from "./navigation.js";
import { passageElement } from "./sentences.js";
import { isLive } from "./server.js";
import { ANSWERS, correctionOf, judge, verdictOf } from "./verdicts.js";

const OUTCOMES = { yes: "Accepted", no: "Rejected", unsure: "Unsure" };

// For each new fact, from the verdicts so far. The server keeps it current.
export const chances = { percents: null };

export function probabilityOf(fact) {
  if (!isLive) return fact.get("probability");
  const percent = chances.percents?.[fact.place];
  return percent === undefined ? null : percent / 100;
}

export function entityLink({ id, name }, className = "") {
  return element("a", { className, href: addressOf("entity", { id }), title: id }, element("bdi", {}, name));
}

function tag(text, title, className = "") {
  return element("small", { className: `tag ${className}`, title }, text);
}

export function tripleParts(fact) {
  const side = (role) => [
    entityLink(fact[role], role),
    role === "tail" && fact.get("unit") && element("bdi", { className: "tail" }, ` ${fact.get("unit")}`),
    [role, "both"].includes(fact.get("new_entity")) && tag("new name", "Not in your knowledge base"),
  ];
  const relation = element("bdi", { className: "relation", title: fact.relation.id }, fact.relation.name);
  return [...side("head"), " ", relation, " ", ...side("tail")];
}

export function remarksOn(fact) {
  const remark = (...parts) => element("p", { className: "remark" }, ...parts);
  const [conflict, rival] = [fact.get("conflict_name"), facts[fact.get("rival")]];
  return [
    fact.get("pronoun") && element("small", { title: "Whom the pronoun was taken to mean" }, fact.get("pronoun")),
    conflict && remark("Your knowledge base has ", element("bdi", {}, conflict), " instead."),
    rival &&
      remark("The text rather says: ", ...tripleParts(rival), passageElement(rival.passages[0], rival.get("page"))),
  ].filter(Boolean);
}

function gauge(label, title, value, text) {
  const made = element("span", { className: "gauge", title }, element("small", {}, label), " ", text);
  made.style.setProperty("--share", value ?? 0);
  return made;
}

function gaugesOf(fact) {
  const [score, stated, probability] = [fact.get("score"), fact.get("stated"), probabilityOf(fact)];
  if (score === null) return [];
  const percent = (share) => `${Math.min(Math.max(Math.round(100 * share), 1), 99)}%`; // Neither is ever certain.
  return [
    gauge("score", "Orders the list. It is no probability.", score, score.toFixed(3)),
    stated === null
      ? tag("unchecked", "No checker has read this evidence.", "unchecked")
      : gauge("stated", "How sure the checker is that the evidence states the fact.", stated, percent(stated)),
    probability !== null &&
      gauge("probability", "That it is true, from your verdicts.", probability, percent(probability)),
  ].filter(Boolean);
}

// A button for each answer. `label` gives its content, and `onAnswer` is called with the answer.
export function answerButtons(label, onAnswer) {
  return Object.entries(ANSWERS).map(([value, name]) => {
    // The second click of a double one would answer for a fact that nobody has read.
    const onclick = (event) => event.detail > 1 || onAnswer(value);
    return element("button", { type: "button", value, ariaLabel: name, onclick }, ...label(name));
  });
}

export function showAnswer(container, fact) {
  for (const button of container.querySelectorAll(".answers button")) {
    button.ariaPressed = String(button.value === verdictOf(fact));
  }
}

export function toggleVerdict(fact, answer) {
  return judge(fact, verdictOf(fact) === answer ? "" : answer);
}

export function rowElement(fact, { tellsKnown }) {
  const [best, ...others] = fact.passages.map((passage, at) => passageElement(passage, at ? null : fact.get("page")));
  const heading = element(
    "h3",
    {},
    ...tripleParts(fact),
    isFresh(fact) && tag("new this run", "No earlier run listed this fact.", "fresh"),
    tellsKnown && fact.isKnown && tag("known", "In your knowledge base, or accepted earlier."),
  );
  const more =
    others.length && element("details", {}, element("summary", {}, counted(others.length, "more passage")), ...others);
  const answers = answerButtons(
    (name) => [name],
    (answer) => toggleVerdict(fact, answer),
  );
  const row = element(
    "li",
    { tabIndex: -1, fact },
    element("span", { className: "rank" }, fact.get("score") !== null && !fact.isKnown && thousands(fact.place + 1)),
    element("div", {}, heading, best, more, ...remarksOn(fact), element("p", { className: "outcome" })),
    element(
      "div",
      { className: "aside" },
      element("div", { className: "figures" }),
      isLive && element("div", { className: "answers" }, ...answers),
      isLive && linkButton("Correct it…", () => correct(fact)),
    ),
  );
  showVerdict(row);
  showFigures(row);
  return row;
}

export function showFigures(row) {
  row.querySelector(".figures").replaceChildren(...gaugesOf(row.fact));
}

export function showVerdict(row) {
  const [verdict, correction] = [verdictOf(row.fact), correctionOf(row.fact)];
  if (row.verdict === verdict && row.correction === correction) return;
  Object.assign(row, { className: verdict, verdict, correction });
  showAnswer(row, row.fact);
  const outcome = correction
    ? ["Corrected to: ", ...tripleParts(looseFact(correction))]
    : [!isLive && OUTCOMES[verdict]];
  row.querySelector(".outcome").replaceChildren(...outcome.filter(Boolean));
}
