// Making elements. Users' text only ever becomes text nodes.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function linkButton(label, onclick, properties = {}) {
  return element("button", { type: "button", className: "link", onclick, ...properties }, label);
}

export function thousands(n) {
  return n.toLocaleString("en");
}

export function counted(n, noun) {
  return `${thousands(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function sectionOf(view) {
  return document.querySelector(`[data-view="${view}"]`);
}
