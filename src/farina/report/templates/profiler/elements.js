// Building the page. Text only ever enters as text, never as markup.

function byId(name) {
  return document.getElementById(`profiler-${name}`);
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function element(tag, attributes = {}, ...children) {
  const node = setAttributes(document.createElement(tag), attributes);
  node.append(...children);
  return node;
}

function shape(tag, attributes = {}, ...children) {
  const node = setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  node.append(...children);
  return node;
}

// A long name may break after an underscore.
function breakable(text) {
  return text.split(/(?<=_)/).flatMap((piece) => [piece, element("wbr")]);
}

function button(text, onClick) {
  const node = element("button", { type: "button" }, text);
  node.addEventListener("click", onClick);
  return node;
}

// Not of the type "number", which drops a decimal comma, hides what it cannot read, and follows the mouse wheel.
function numberField(attributes) {
  return element("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
}

function tableRow(cells) {
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function table(headings, rows) {
  const header = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  return element("table", {}, element("thead", {}, header), element("tbody", {}, ...rows));
}

// The function from a span of values to a span of pixels.
function scale(span, from, to) {
  const width = span.high - span.low;
  return (value) => (width ? from + ((value - span.low) / width) * (to - from) : (from + to) / 2);
}

function spanOf(values) {
  const known = values.filter(Number.isFinite);
  return { low: Math.min(...known), high: Math.max(...known) };
}
