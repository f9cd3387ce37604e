// The tabs, the keyboard and the save button.

const sections = [...document.querySelectorAll("main > section")];
const sectionOf = (id) => sections.find((section) => section.id === id);
const currentSection = () => sectionOf(location.hash.slice(1)) ?? sections[0];

const keyHandlers = {
  facts: facts.length > 0 ? mountList(sectionOf("facts"), facts, "fact", (score, bound) => score >= bound) : null,
  review: facts.length > 0 ? mountDeck(sectionOf("review"), drawnFacts) : null,
  doubts: mountList(sectionOf("doubts"), doubts, "known fact", (score, bound) => score <= bound),
  audit: mountDeck(sectionOf("audit"), drawnDoubts),
};

function showSection() {
  const current = currentSection();
  for (const section of sections) section.hidden = section !== current;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${current.dataset.tab ?? current.id}` ? "page" : null;
  }
  scrollTo(0, 0);
}

function showSaveButton() {
  const n = judgedFacts().length;
  Object.assign(document.querySelector("nav .save"), { hidden: !n, textContent: `Save ${counted(n, "verdict")}` });
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  // A key that is held down must not answer for facts that nobody has read.
  if (event.repeat && (key === "s" || answerFor(key))) return;
  if (key === "s") saveSheet();
  else if (keyHandlers[currentSection().id]?.(key)) event.preventDefault();
});
addEventListener("hashchange", showSection);
for (const button of document.querySelectorAll(".save")) button.onclick = saveSheet;
verdictListeners.push(showSaveButton);
showSaveButton();
showSection();
