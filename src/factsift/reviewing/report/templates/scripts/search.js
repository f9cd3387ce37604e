// Finding facts and entities by a few typed words, however their letters are written.

import { entities, payload } from "./facts.js";

// Letters and signs that are more than a plain one with a mark on it.
const PLAIN_FORMS = new Map(
  Object.entries({
    ...{ l: "ł", o: "ø", d: "đð", h: "ħ", i: "ı", t: "ŧ", n: "ŋ", σ: "ς" },
    ...{ ss: "ß", ae: "æ", oe: "œ", th: "þ", "'": "‘’ʼʻ`′", '"': "“”„", "-": "‐‑‒–—−" },
  }).flatMap(([plain, others]) => Array.from(others, (other) => [other, plain])),
);
const NOT_PLAIN = new RegExp(`[\\p{M}\\p{Cf}${[...PLAIN_FORMS.keys()].join("")}]`, "gu");
const [SAME_NAME, WORD_OF_NAME, WORD_OF_SENTENCE, PART_OF_WORD, NO_MATCH] = [0, 1, 2, 3, 4];
const SHORTEST_WORD = 3; // that is worth telling from a part of one in a sentence
const FOLDED_AT_ONCE = 1000;

function folded(text) {
  const lower = text.toLowerCase().replaceAll("_", " ");
  if (!/[^ -_a-~]/.test(lower)) return lower;
  const apart = lower.replaceAll("´", "'").normalize("NFKD");
  return apart.replace(NOT_PLAIN, (sign) => PLAIN_FORMS.get(sign) ?? "");
}

const foldedTexts = new Array(payload.texts.length);

function foldedText(number) {
  foldedTexts[number] ??= folded(payload.texts[number]);
  return foldedTexts[number];
}

function foldedName(named) {
  named.folded ??= folded(named.name);
  return named.folded;
}

// Does the folding in small parts, so that the first search need not.
export function prepareSearch(done = 0) {
  const end = done + FOLDED_AT_ONCE;
  entities.slice(done, end).forEach(foldedName);
  for (let number = done; number < Math.min(end, foldedTexts.length); number++) foldedText(number);
  if (end < Math.max(entities.length, foldedTexts.length)) setTimeout(prepareSearch, 0, end);
}

function parseQuery(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const asWord = (text) => new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(text)}(?![\\p{L}\\p{N}])`, "u");
  return { id: query.trim(), phrase: words.join(" "), terms: words.map((text) => ({ text, word: asWord(text) })) };
}

function isNamed(entity, { id, phrase, terms }) {
  return entity.id === id || (matchOfName(entity, terms[0]) === WORD_OF_NAME && entity.folded === phrase);
}

// An entity is in many facts, so it remembers how it matched the last term.
function matchOfName(named, term) {
  if (named.term !== term) {
    const isInside = foldedName(named).includes(term.text);
    named.match = isInside ? (term.word.test(named.folded) ? WORD_OF_NAME : PART_OF_WORD) : NO_MATCH;
    named.term = term;
  }
  return named.match;
}

function matchOfTerm(fact, term) {
  let best = Math.min(matchOfName(fact.head, term), matchOfName(fact.tail, term), matchOfName(fact.relation, term));
  const enough = term.text.length < SHORTEST_WORD ? PART_OF_WORD : WORD_OF_SENTENCE;
  const [first, end] = fact.evidenceRows;
  for (let row = first; row < end && best > enough; row++) {
    const text = foldedText(payload.evidence.text[row]);
    if (text.includes(term.text)) best = enough === PART_OF_WORD || term.word.test(text) ? enough : PART_OF_WORD;
  }
  return best;
}

// Those that match, the closest first, and otherwise in their order.
function byMatch(items, matchOf) {
  const groups = Array.from({ length: NO_MATCH }, () => []);
  for (const item of items) groups[matchOf(item)]?.push(item);
  return [].concat(...groups);
}

function worstMatch(terms, item, matchOf) {
  let worst = WORD_OF_NAME;
  for (let at = 0; at < terms.length && worst < NO_MATCH; at++) worst = Math.max(worst, matchOf(item, terms[at]));
  return worst;
}

export function searchFacts(among, text) {
  const query = parseQuery(text);
  if (!query.terms.length) return among;
  const isAbout = (fact) => isNamed(fact.head, query) || isNamed(fact.tail, query);
  return byMatch(among, (fact) => (isAbout(fact) ? SAME_NAME : worstMatch(query.terms, fact, matchOfTerm)));
}

export function searchEntities(text) {
  const query = parseQuery(text);
  if (!query.terms.length) return [];
  return byMatch(entities, (each) => (isNamed(each, query) ? SAME_NAME : worstMatch(query.terms, each, matchOfName)));
}
