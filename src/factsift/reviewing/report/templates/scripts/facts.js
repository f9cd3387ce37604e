// The facts, unpacked from what payload.py wrote.

import { askJson, isLive } from "./server.js";

export const payload = isLive ? await askJson("facts") : JSON.parse(document.getElementById("payload").textContent);
export const relations = payload.relations;
export const entities = payload.entities.id.map((id, at) => ({
  id,
  name: payload.entities.name[at],
  code: payload.entities.code[at],
  ...{ folded: null, term: null, match: 0 }, // for search.js, which is faster if they are here from the start
}));

// A row of the run's table. What few facts are asked for is unpacked only then.
class ListedFact {
  #key;

  constructor(place) {
    this.place = place;
    this.isKnown = place >= payload.nFacts;
    this.head = entities[payload.facts.head[place]];
    this.relation = relations[payload.facts.relation[place]];
    this.tail = entities[payload.facts.tail[place]];
  }

  get key() {
    this.#key ??= `k${this.head.code}${this.relation.code}${this.tail.code}`;
    return this.#key;
  }

  get(column) {
    return payload.facts[column]?.[this.place] ?? null;
  }

  // The rows of `payload.evidence` that are this fact's.
  get evidenceRows() {
    return [payload.facts.evidence_end[this.place - 1] ?? 0, payload.facts.evidence_end[this.place]];
  }

  // Each passage is the sentences that are read together.
  get passages() {
    const [first, end] = this.evidenceRows;
    const sentences = Array.from({ length: end - first }, (_, at) => unpackSentence(first + at));
    return [...Map.groupBy(sentences, (sentence) => sentence.group ?? sentence).values()];
  }
}

function unpackSentence(row) {
  const sentence = Object.fromEntries(Object.entries(payload.evidence).map(([name, cells]) => [name, cells[row]]));
  return { ...sentence, text: payload.texts[sentence.text], document: payload.documents[sentence.document] };
}

// A fact that the run's table lacks, from the server's description of it.
export function looseFact(described, { isKnown = false } = {}) {
  const { key, head, relation, tail, evidence, document: source } = described;
  return {
    key,
    isKnown,
    head: { id: head, name: described.head_name || head },
    relation: relations.find(({ id }) => id === relation) ?? { id: relation, name: relation },
    tail: { id: tail, name: described.tail_name || tail },
    get: (column) => described[column] || null,
    evidenceRows: [0, 0],
    passages: evidence ? [[{ text: evidence, document: source }]] : [],
  };
}

// The fact as the server's store has it.
export function describe(fact) {
  const best = fact.passages[0] ?? [];
  return {
    head: fact.head.id,
    relation: fact.relation.id,
    tail: fact.tail.id,
    head_name: fact.head.name,
    tail_name: fact.tail.name,
    unit: fact.get("unit") ?? "",
    evidence: best.map(({ text }) => text.replace(/\s*[\r\n\0][\s\0]*/g, " ")).join(" … "),
    document: best[0]?.document ?? "",
  };
}

export const listed = payload.facts.head.map((_, place) => new ListedFact(place));
export const facts = listed.slice(0, payload.nFacts);
export const doubts = listed.slice(payload.nFacts);

let listedByKey;

export function listedFact(key) {
  listedByKey ??= new Map(listed.map((fact) => [fact.key, fact]));
  return listedByKey.get(key);
}

export function isFresh(fact) {
  return payload.runNumber > 1 && fact.get("first_run") === payload.runNumber;
}
