// Saving the verdicts: the table of sheet.py, then any other fact that has a verdict.

const SHEET_COLUMNS = ["key", "head", "relation", "tail", "verdict", "head_name", "tail_name", "evidence", "document"];

function csvCell(text) {
  const runsAsFormula = /^(\s*[=+\-@]|[\t\r])/.test(text) && !/^[+-][0-9]+(\.[0-9]+)?$/.test(text);
  const cell = runsAsFormula ? `'${text}` : text;
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function sheetRow(fact) {
  const { head, relation, tail } = fact;
  const { text, source } = fact.evidence[0].sentence;
  const oneLine = text.replace(/\s*[\r\n\0][\s\0]*/g, " ");
  return [fact.key, head.id, relation.id, tail.id, verdictOf(fact), head.name, tail.name, oneLine, source];
}

function judgedFacts() {
  return [...facts, ...doubts].filter(verdictOf);
}

function saveSheet() {
  const rows = [SHEET_COLUMNS, ...[...new Set([...drawnFacts, ...judgedFacts()])].map(sheetRow)];
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: payload.review.file }).click();
}
