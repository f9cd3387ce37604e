// Evidence: its sentences with the two names marked, and on request the text around them.

import { element, linkButton } from "./elements.js";
import { askJson, isLive, sayFailure } from "./server.js";

// The stretch from `start` to `end`, cut wherever a span begins or ends, each part with the first span that holds it.
function partsOf(start, end, spans) {
  const inside = spans.flatMap((span) => [span.start, span.end]).filter((edge) => start < edge && edge < end);
  const edges = [...new Set([start, ...inside, end])].sort((a, b) => a - b);
  const spanAt = (place) => spans.find((span) => span.start <= place && place < span.end);
  return edges.slice(0, -1).map((from, index) => [from, edges[index + 1], spanAt(from)]);
}

function sentenceElement(sentence) {
  const letters = Array.from(sentence.text); // Offsets count code points, and a string's index does not.
  const words = sentence.words ?? [];
  const heaviest = Math.max(...words.map((word) => word.weight));
  const shaded = ([start, end, word]) => {
    const text = letters.slice(start, end).join("");
    if (!word) return text;
    const span = element("span", { className: "shaded", title: `weight ${word.weight.toFixed(3)}` }, text);
    span.style.setProperty("--shade", (0.7 * word.weight) / heaviest);
    return span;
  };
  const names = ["head", "tail"]
    .map((role) => ({ role, start: sentence[`${role}_start`], end: sentence[`${role}_end`] }))
    .filter(({ start, end }) => 0 <= start && start < end);
  const pieces = partsOf(0, letters.length, names).flatMap(([start, end, name]) => {
    const content = partsOf(start, end, words).map(shaded);
    return name ? element("mark", { className: name.role }, ...content) : content;
  });
  return element("span", { className: "sentence" }, ...pieces);
}

function surroundingsButton(passage, paragraph) {
  const sides = [0, 1].map(() => element("span", { className: "around", hidden: true }));
  paragraph.prepend(sides[0]);
  paragraph.append(sides[1]);
  const askAbout = ({ document, start, text }) => askJson("surroundings", { document, start, text });

  async function toggle({ target }) {
    const opens = target.ariaExpanded !== "true";
    try {
      if (opens && !sides.some((side) => side.textContent)) {
        const [first, last] = await Promise.all([...new Set([passage[0], passage.at(-1)])].map(askAbout));
        [sides[0].textContent, sides[1].textContent] = [first[0], (last ?? first)[1]];
        if (!sides.some((side) => side.textContent.trim())) sides[1].textContent = " (No more text is at hand.)";
      }
    } catch (error) {
      return sayFailure(error.message);
    }
    target.ariaExpanded = String(opens);
    for (const side of sides) side.hidden = !opens;
  }

  return linkButton("Text around", toggle, { name: "around", ariaExpanded: "false" });
}

// `page` is the fact's own, which is that of its first passage.
export function passageElement(passage, page) {
  const sentences = passage.flatMap((sentence, at) => [at > 0 && " … ", sentenceElement(sentence)]);
  const paragraph = element("p", { dir: "auto" }, ...sentences);
  const ownPage = passage[0].page ?? page;
  const source = element("span", {}, element("bdi", {}, passage[0].document), ownPage && `, page ${ownPage}`);
  const canShowMore = isLive && Number.isInteger(passage[0].start);
  const footer = element("footer", {}, source, canShowMore && surroundingsButton(passage, paragraph));
  return element("blockquote", {}, paragraph, footer);
}
