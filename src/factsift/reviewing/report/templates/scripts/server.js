// The page's server. `report.html` has none, and holds its facts itself.

export const isLive = !document.getElementById("payload");

const STOPPED = "factsift review has stopped. Start it again, and open the address that it prints.";

export async function ask(path, content) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  const response = await fetch(path, content && post).catch(() => null);
  if (response?.ok) return response;
  if (!response || response.status === 403) throw new Error(STOPPED);
  const { problem } = await response.json().catch(() => ({ problem: "The server failed. Its terminal says why." }));
  throw new Error(problem);
}

export async function askJson(path, content) {
  return (await ask(path, content)).json();
}

export function say(...parts) {
  const message = document.getElementById("message");
  message.className = "";
  message.replaceChildren(...parts);
}

export function sayFailure(text) {
  say(text);
  document.getElementById("message").className = "failure";
}
