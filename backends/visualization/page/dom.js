/** @file DOM element creation. Strings always become text nodes, never markup. */

/**
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {Node | string} Child
 */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {T}
 */
function populateElement(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function createElement(tag, attributes = {}, ...children) {
  return populateElement(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function createSvgElement(tag, attributes = {}, ...children) {
  return populateElement(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function getElement(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} color The name of a CSS variable.
 * @returns {HTMLElement}
 */
export function createSwatch(color) {
  return createElement("span", { class: "swatch", style: `background: var(--${color})` });
}

/**
 * Adds a card below the timeline.
 * @param {Attributes} attributes
 * @param {string} title
 * @param {string} note The subtitle.
 * @param {...Child} children
 */
export function addCard(attributes, title, note, ...children) {
  const card = createElement(
    "section",
    { "aria-label": title, ...attributes },
    createElement("h2", {}, title),
    createElement("p", { class: "note" }, note),
    ...children,
  );
  card.classList.add("card");
  getElement("cards").append(card);
}

/**
 * @param {string[]} headings
 * @param {string[][]} rows
 * @returns {HTMLElement} A scrollable table of numbers.
 */
export function createDataTable(headings, rows) {
  const headingCells = headings.map((heading) => createElement("th", { scope: "col" }, heading));
  const bodyRows = rows.map((cells) =>
    createElement("tr", {}, ...cells.map((cell) => createElement("td", {}, cell))),
  );
  return createElement(
    "div",
    { class: "scrollable", tabindex: 0 },
    createElement(
      "table",
      { class: "values" },
      createElement("tr", {}, ...headingCells),
      ...bodyRows,
    ),
  );
}

/**
 * @param {() => HTMLElement} createTable Called when the user first expands the element.
 * @returns {HTMLElement}
 */
export function createCollapsedTable(createTable) {
  const details = createElement("details", {}, createElement("summary", {}, "The numbers"));
  details.addEventListener("toggle", () => details.append(createTable()), { once: true });
  return details;
}
