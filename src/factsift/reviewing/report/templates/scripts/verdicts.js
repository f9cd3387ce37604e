// The verdicts: those that `calibrate` was given, and over them those that this browser has kept.

const ANSWERS = { yes: "Yes", no: "No", unsure: "Unsure" };

// All pages on a disk may share one storage, so each run has its own place in it.
const STORAGE_KEY = `factsift:${payload.review.run}`;
const verdictListeners = [];
const kept = {};

function withStorage(action) {
  try {
    action();
  } catch {
    document.getElementById("no-storage").hidden = false;
  }
}

function loadVerdicts() {
  withStorage(() => Object.assign(kept, JSON.parse(localStorage.getItem(STORAGE_KEY))));
}

function verdictOf(fact) {
  const given = payload.verdicts[fact.key];
  const own = kept[fact.key];
  // A verdict that has reached the page from a file since then is the newer one.
  return own && (!given || given === own.over) ? own.verdict : (given ?? "");
}

function setVerdict(fact, verdict) {
  kept[fact.key] = { verdict, over: payload.verdicts[fact.key] };
  withStorage(() => localStorage.setItem(STORAGE_KEY, JSON.stringify(kept)));
  verdictListeners.forEach((listener) => listener());
}

function answerFor(key) {
  return Object.keys(ANSWERS).find((answer) => answer[0] === key);
}

loadVerdicts();
addEventListener("storage", () => {
  loadVerdicts(); // The same report is open in another tab.
  verdictListeners.forEach((listener) => listener());
});
