// Which facts each view has.

import { counted, element, sectionOf, thousands } from "./elements.js";
import { doubts, entities, facts, listed, listedFact, looseFact, payload } from "./facts.js";
import { KINDS, listView } from "./list.js";
import { addressOf } from "./navigation.js";
import { askJson, isLive, sayFailure } from "./server.js";
import { verdicts } from "./verdicts.js";

function judgedFacts() {
  return [...verdicts].reverse().map(([key, entry]) => listedFact(key) ?? looseFact(entry));
}

async function knownAbout(id) {
  const nothing = { facts: [], more: 0 };
  if (!isLive) return nothing;
  return askJson(`known?${new URLSearchParams({ id })}`).catch((error) => sayFailure(error.message) ?? nothing);
}

async function factsAbout({ id = "" }) {
  const isAbout = (fact) => fact.head.id === id || fact.tail.id === id;
  const known = await knownAbout(id);
  const others = [...known.facts.map((fact) => looseFact(fact, { isKnown: true })), ...(isLive ? judgedFacts() : [])];
  const byKey = Map.groupBy([...listed.filter(isAbout), ...others.filter(isAbout)], (fact) => fact.key);
  const own = [...byKey.values()].map(([fullest]) => fullest).sort((a, b) => a.isKnown - b.isKnown);
  const entity = [...entities, ...own.flatMap((fact) => [fact.head, fact.tail])].find((each) => each.id === id);
  const nKnown = own.filter(KINDS.known).length;
  sectionOf("entity").querySelector("h1").textContent = entity?.name ?? id;
  sectionOf("entity").querySelector(".lead").textContent = [
    entity && entity.name !== id && id,
    counted(own.length - nKnown, "new fact"),
    `${thousands(nKnown + known.more)} known${known.more ? `, of which ${thousands(nKnown)} are shown` : ""}`,
  ]
    .filter(Boolean)
    .join(" · ");
  return own;
}

// The view opens on the gravest kind of doubt that there is.
function doubtsView() {
  const options = [...sectionOf("doubts").querySelector("[name=show]").options];
  const sizes = options.map((option) => doubts.filter(KINDS[option.value]).length);
  for (const [at, option] of options.entries()) option.text += ` (${thousands(sizes[at])})`;
  options[Math.max(sizes.findIndex(Boolean), 0)].defaultSelected = true;
  return listView("doubts", () => doubts, { noun: "known fact" });
}

function showVerdictsOfRelations() {
  const judged = facts.filter((fact) => verdicts.has(fact.key));
  for (const place of sectionOf("relations").querySelectorAll("[data-relation]")) {
    const { relation } = place.dataset;
    const count = (kind) => judged.filter((fact) => fact.relation.id === relation && KINDS[kind](fact)).length;
    const link = (kind, word) =>
      element("a", { href: addressOf("facts", { relation, show: kind }) }, `${word} ${count(kind)}`);
    const parts =
      count("yes") + count("no") ? ["You ", link("yes", "accepted"), " and ", link("no", "rejected"), "."] : [];
    place.replaceChildren(...parts);
  }
}

export function readingViews() {
  return {
    facts: payload.nFacts ? listView("facts", () => facts) : {},
    doubts: doubtsView(),
    entity: listView("entity", factsAbout, { tellsKnown: true }),
    relations: { show: showVerdictsOfRelations },
    counts: {},
    settings: {},
    ...(isLive && { verdicts: listView("verdicts", judgedFacts, { noun: "verdict" }) }),
  };
}
