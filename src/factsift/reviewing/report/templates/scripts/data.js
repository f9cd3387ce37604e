// The facts, unpacked from what payload.py wrote.

const payload = JSON.parse(document.getElementById("payload").textContent);
const named = ([id, name, code]) => ({ id, name, code });
const entities = payload.entities.map(named);
const relations = payload.relations.map(named);
const sentences = payload.sentences.map(([text, source]) => ({ text, source }));

function unpackEvidence([sentence, score, headStart, headEnd, tailStart, tailEnd, ...words]) {
  return { sentence: sentences[sentence], score, head: [headStart, headEnd], tail: [tailStart, tailEnd], words };
}

function unpackFact([head, relation, tail, score, evidence, newEntity, probability], place) {
  const fact = { head: entities[head], relation: relations[relation], tail: entities[tail] };
  const key = `k${fact.head.code}${fact.relation.code}${fact.tail.code}`;
  return { ...fact, key, rank: place + 1, score, probability, newEntity, evidence: evidence.map(unpackEvidence) };
}

const facts = payload.facts.map(unpackFact);
const doubts = payload.doubts.map(unpackFact);
const drawnFacts = payload.review.facts.map((place) => facts[place]);
const drawnDoubts = payload.review.doubts.map((place) => doubts[place]);
