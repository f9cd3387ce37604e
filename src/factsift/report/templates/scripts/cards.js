// The elements that show a fact. Users' text only ever becomes text nodes.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function counted(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

function tripleElement(fact) {
  const parts = ["head", "relation", "tail"].flatMap((role) => {
    const isNew = role !== "relation" && [role, "both"].includes(fact.newEntity);
    return [
      element("bdi", { className: role, title: fact[role].id }, fact[role].name),
      isNew && element("small", { className: "new", title: "Not in your knowledge base" }, "new"),
      " ",
    ];
  });
  return element("h3", {}, ...parts);
}

function sentenceElement({ sentence, head, tail, words }) {
  const letters = Array.from(sentence.text); // Offsets count code points, and a string's index does not.
  const cuts = new Set([0, ...head, ...tail, ...words.flatMap((word) => word.slice(0, 2)), letters.length]);
  const edges = [...cuts].sort((a, b) => a - b);
  const heaviest = Math.max(...words.map((word) => word[2]));
  const pieces = edges.slice(0, -1).map((start, index) => {
    const holds = (span) => span[0] <= start && start < span[1];
    const word = words.find(holds);
    let piece = letters.slice(start, edges[index + 1]).join("");
    if (word) {
      piece = element("span", { className: "shaded", title: `weight ${word[2]}` }, piece);
      piece.style.setProperty("--shade", (0.7 * word[2]) / heaviest);
    }
    const role = holds(head) ? "head" : holds(tail) && "tail";
    return role ? element("mark", { className: role }, piece) : piece;
  });
  return element("p", { dir: "auto" }, ...pieces);
}

function quotationElement(evidence, { withScore }) {
  const source = element("bdi", {}, evidence.sentence.source);
  const footer = element("footer", {}, source, withScore && ` · sentence score ${evidence.score.toFixed(3)}`);
  return element("blockquote", {}, sentenceElement(evidence), footer);
}

function gaugeElement(label, value, text) {
  const gauge = element("span", { className: "gauge" }, element("small", {}, label), " ", text);
  gauge.style.setProperty("--share", value);
  return gauge;
}

// A button for each answer. `label` gives its content, and `onAnswer` is called with the answer.
function answerButtons(label, onAnswer) {
  return Object.entries(ANSWERS).map(([value, name]) =>
    element("button", { type: "button", value, ariaLabel: name, onclick: () => onAnswer(value) }, ...label(name)),
  );
}

function showVerdict(container, fact) {
  for (const button of container.querySelectorAll(".answers button")) {
    button.ariaPressed = String(button.value === verdictOf(fact));
  }
}
