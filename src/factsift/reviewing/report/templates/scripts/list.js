// A ranked list with filters. Only the rows that have been scrolled to are made, so its length costs little.

const PAGE_SIZE = 40;

function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

function mentions(fact, term) {
  const inName = (part) => (part.folded ??= folded(`${part.name} ${part.id}`)).includes(term);
  const inSentence = ({ sentence }) => (sentence.folded ??= folded(sentence.text)).includes(term);
  return [fact.head, fact.relation, fact.tail].some(inName) || fact.evidence.some(inSentence);
}

function toggleVerdict(fact, answer) {
  setVerdict(fact, verdictOf(fact) === answer ? "" : answer);
}

function rowElement(fact) {
  const [best, ...others] = fact.evidence.map((evidence) => quotationElement(evidence, { withScore: true }));
  const summary = element("summary", {}, counted(others.length, "more sentence"));
  const percent = Math.min(Math.max(Math.round(100 * fact.probability), 1), 99); // A fit is never certain.
  const aside = [
    gaugeElement("score", fact.score, fact.score.toFixed(3)),
    fact.probability !== null && gaugeElement("probability", fact.probability, `${percent}%`),
    element("div", { className: "answers" }, ...answerButtons((name) => [name], (answer) => toggleVerdict(fact, answer))),
  ];
  const row = element(
    "li",
    { tabIndex: -1, fact },
    element("span", { className: "rank" }, String(fact.rank)),
    element("div", {}, tripleElement(fact), best, others.length && element("details", {}, summary, ...others)),
    element("div", { className: "aside" }, ...aside),
  );
  showVerdict(row, fact);
  return row;
}

// `passes(score, bound)` is the score filter. Returns the view's handler of keys.
function mountList(section, all, noun, passes) {
  const [form, status, list, more] = ["form", "[role=status]", "ol", ".more"].map((part) => section.querySelector(part));
  const { search, relation, score } = form.elements;
  let matches = all;

  function showMore() {
    const shown = list.children.length;
    list.append(...matches.slice(shown, shown + PAGE_SIZE).map(rowElement));
    more.hidden = list.children.length === matches.length;
  }

  function filter() {
    const terms = folded(search.value).split(/\s+/).filter(Boolean);
    const bound = score.valueAsNumber;
    matches = all.filter(
      (fact) =>
        (!relation.value || fact.relation.id === relation.value) &&
        (Number.isNaN(bound) || passes(fact.score, bound)) &&
        terms.every((term) => mentions(fact, term)),
    );
    const part = matches.length === all.length ? "" : `${matches.length.toLocaleString("en")} of `;
    status.textContent = part + counted(all.length, noun);
    list.hidden = !matches.length;
    list.replaceChildren();
    showMore();
  }

  const sizes = new Map();
  for (const fact of all) sizes.set(fact.relation.id, (sizes.get(fact.relation.id) ?? 0) + 1);
  for (const name of [...sizes.keys()].sort()) {
    relation.add(new Option(`${name} (${sizes.get(name).toLocaleString("en")})`, name));
  }
  form.oninput = filter;
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target === relation || event.isComposing) return;
    event.preventDefault();
    list.firstElementChild?.focus();
  };
  more.onclick = showMore;
  new IntersectionObserver(([entry]) => entry.isIntersecting && showMore(), { rootMargin: "400px" }).observe(more);
  verdictListeners.push(() => [...list.children].forEach((row) => showVerdict(row, row.fact)));
  filter();

  return (key) => {
    const row = list.contains(document.activeElement) && document.activeElement.closest("li");
    if (key === "/") search.focus();
    else if (key === "j") (row ? row.nextElementSibling : list.firstElementChild)?.focus();
    else if (key === "k" && row) row.previousElementSibling?.focus();
    else if (answerFor(key) && row) toggleVerdict(row.fact, answerFor(key));
    else return false;
    return true;
  };
}
