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

// The stretch from `start` to `end`, cut wherever a span begins or ends, each part with the first span that holds it.
function partsOf(start, end, spans) {
  const inside = spans.flatMap((span) => span.slice(0, 2)).filter((edge) => start < edge && edge < end);
  const edges = [...new Set([start, ...inside, end])].sort((a, b) => a - b);
  const spanAt = (place) => spans.find((span) => span[0] <= place && place < span[1]);
  return edges.slice(0, -1).map((from, index) => [from, edges[index + 1], spanAt(from)]);
}

function sentenceElement({ sentence, head, tail, words }) {
  const letters = Array.from(sentence.text); // Offsets count code points, and a string's index does not.
  const heaviest = Math.max(...words.map((word) => word[2]));
  const shaded = ([start, end, word]) => {
    const text = letters.slice(start, end).join("");
    if (!word) return text;
    const span = element("span", { className: "shaded", title: `weight ${word[2]}` }, text);
    span.style.setProperty("--shade", (0.7 * word[2]) / heaviest);
    return span;
  };
  const pieces = partsOf(0, letters.length, [head, tail]).flatMap(([start, end, name]) => {
    const content = partsOf(start, end, words).map(shaded);
    return name ? element("mark", { className: name === head ? "head" : "tail" }, ...content) : content;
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
