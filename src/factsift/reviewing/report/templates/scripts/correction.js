// Putting a fact right: a no for it, and a yes for the fact with another relation or direction.

import { element } from "./elements.js";
import { describe, payload, relations } from "./facts.js";
import { correctionOf, record } from "./verdicts.js";

// Whether a correction was saved. The dialog gives the focus back when it closes.
export async function correct(fact, { isDrawn = false } = {}) {
  const dialog = document.getElementById("correction");
  const { relation, swap, save } = dialog.querySelector("form").elements;
  const choices = [...new Map([...relations, fact.relation].map((each) => [each.id, each])).values()];
  relation.replaceChildren(...choices.map(({ id, name }) => new Option(name, id, false, id === fact.relation.id)));
  swap.checked = false;

  const corrected = () => ({
    head: swap.checked ? fact.tail : fact.head,
    relation: choices[relation.selectedIndex],
    tail: swap.checked ? fact.head : fact.tail,
  });
  dialog.oninput = () => {
    const parts = Object.entries(corrected()).flatMap(([role, { name }]) => [
      element("bdi", { className: role }, name),
      " ",
    ]);
    dialog.querySelector("output").replaceChildren(...parts);
    save.disabled = !swap.checked && relation.value === fact.relation.id;
  };
  dialog.oninput();
  dialog.querySelector("blockquote p").textContent = describe(fact).evidence;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue !== "save") return false;

  const right = describe({ ...corrected(), passages: fact.passages, get: (column) => fact.get(column) });
  const earlier = correctionOf(fact);
  const entries = [
    ...(earlier ? [{ ...earlier, verdict: "", drawn_in: "" }] : []),
    { ...describe(fact), verdict: "no", drawn_in: isDrawn ? payload.run : "" },
    { ...right, verdict: "yes", corrects: fact.key },
  ];
  return record(fact, entries, "Corrected");
}
