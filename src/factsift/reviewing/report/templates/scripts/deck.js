// Stepping through drawn facts, one at a time. Returns the view's handler of keys.

function mountDeck(section, drawn) {
  const part = (selector) => section.querySelector(selector);
  const nextOpen = () => {
    const place = drawn.findIndex((fact) => !verdictOf(fact));
    return place < 0 ? drawn.length : place;
  };
  let place = nextOpen(); // One past the last fact is the closing card.

  function goTo(wanted) {
    place = Math.min(Math.max(wanted, 0), drawn.length);
    const fact = drawn[place];
    part(".asking").hidden = !fact;
    part(".finished").hidden = Boolean(fact);
    if (fact) {
      const quotations = fact.evidence.map((evidence) => quotationElement(evidence, { withScore: false }));
      part(".subject").replaceChildren(tripleElement(fact), ...quotations);
    }
    showProgress();
  }

  function showProgress() {
    const verdicts = drawn.map(verdictOf);
    const count = (answer) => verdicts.filter((verdict) => verdict === answer).length;
    verdicts.forEach((verdict, at) => (marks[at].className = `${verdict} ${at === place ? "current" : ""}`));
    part("[role=status]").textContent = drawn[place] ? `Fact ${place + 1} of ${drawn.length}` : "The end";
    part(".tally").textContent = Object.keys(ANSWERS).map((answer) => `${count(answer)} ${answer}`).join(" · ");
    part(".finished h3").textContent = count("") ? `${counted(count(""), "fact")} still unanswered` : "All answered";
    if (drawn[place]) showVerdict(section, drawn[place]);
  }

  function answer(verdict) {
    if (!drawn[place]) return;
    setVerdict(drawn[place], verdict);
    goTo(place + 1);
  }

  const marks = drawn.map((_, at) => element("span", { onclick: () => goTo(at) }));
  part(".strip").append(...marks);
  part(".answers").append(...answerButtons((name) => [name, " ", element("kbd", {}, name[0])], answer));
  for (const button of section.querySelectorAll("[data-step]")) {
    button.onclick = () => goTo(place + Number(button.dataset.step));
  }
  verdictListeners.push(showProgress);
  goTo(place);

  return (key) => {
    if (answerFor(key)) answer(answerFor(key));
    else if (key === "arrowleft" || key === "k") goTo(place - 1);
    else if (key === "arrowright" || key === "j") goTo(place + 1);
    else return false;
    return true;
  };
}
