'use strict';
// Page elements, colours and numbers. Strings only ever become text nodes, never markup.

function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else {
      element.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

/** An HTML element. Children are elements, strings or lists of them; false ones are skipped. */
const html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Gives `element` new children. If the focus was on one with a `data-key`, its like gets it. */
function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren();
  fill(element, {}, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

/** An element whose children `make` gives anew whenever one of the state's `keys` changes. */
function live(keys, make, attributes = {}) {
  const element = html('div', attributes);
  watch(keys, () => refill(element, make()));
  return element;
}

const note = (text) => html('p', {class: 'note'}, text);
const row = (...children) => html('div', {class: 'row'}, children);
const section = (id, title, about, ...children) =>
    html('section', {id}, html('h2', {}, title), note(about), children);
const grid = (cellWidth, ...cells) =>
    html('div', {class: 'grid', style: `--cell: min(${cellWidth}px, 100%)`}, cells);
const figure = (title, aside, ...children) => html(
    'figure', {}, html('figcaption', {}, title, aside && html('span', {}, ` ${aside}`)), children);
const button = (text, onclick, attributes = {}) => html('button', {onclick, ...attributes}, text);

/** `rows` are [heading, cells]. */
const table = (style, headings, rows) => html(
    'div', {class: 'scroll'},
    html(
        'table', {class: style},
        html('tr', {}, headings.map((it) => it.tagName ? it : html('th', {scope: 'col'}, it))),
        rows.map(([name, cells]) => html('tr', {}, html('th', {scope: 'row'}, name), cells))));

/** A list that sets the state's `name` to one of `values`. */
function dropDown(label, name, values, texts = values) {
  const select = html(
      'select', {name, onchange: () => update({[name]: values[select.selectedIndex]})},
      texts.map((text) => html('option', {}, text)));
  watch([name], () => select.selectedIndex = values.indexOf(state[name]));
  return html('label', {}, `${label} `, select);
}

function checkBox(label, name) {
  const box =
      html('input', {type: 'checkbox', name, onchange: () => update({[name]: box.checked})});
  watch([name], () => box.checked = state[name]);
  return html('label', {}, box, ` ${label}`);
}

/** A field for a whole number below `count`, which `choose` gets, or NaN if it is not one. */
function numberField(label, name, count, choose) {
  const field = html('input', {
    type: 'number',
    name,
    min: 0,
    max: count - 1,
    onchange: () => choose(field.reportValidity() ? field.valueAsNumber : NaN, field),
  });
  return html('label', {}, `${label} `, field);
}

/** Hands the reader a file, named after `title`. */
function download(title, extension, content, type) {
  const href = URL.createObjectURL(new Blob(content, {type}));
  const name = title.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '').slice(0, 100);
  html('a', {href, download: `${name || 'dynsurf'}.${extension}`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Saves `rows` of text and numbers. Text that a spreadsheet would run gets a quote before it. */
function saveCsv(title, rows) {
  const cell = (value) => {
    if (typeof value !== 'string') return Number.isFinite(value) ? number(value, 7) : '';
    return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, '\'').replaceAll('"', '""')}"`;
  };
  download(title, 'csv', rows.map((cells) => `${cells.map(cell).join()}\n`), 'text/csv');
}

const css = (colour) => `rgb(${colour.join()})`;
const ink = [28, 36, 48];
const categoryColour = (c) => c < 0 ?
    report.colours.missing :
    report.colours.categorical[c % report.colours.categorical.length];

/** Those of selected patches and of methods: dark, so that none passes for a class. */
const seriesColours = [
  ink, [190, 20, 70], [95, 60, 190], [120, 135, 10], [135, 80, 35], [0, 105, 110], [150, 150, 160],
  [215, 110, 220]
];
const seriesColour = (i) => seriesColours[i % seriesColours.length];

/** A legend's entries are {colour, text}, or {map, low, high} for a ramp. */
const legend = (entries) => html('div', {class: 'legend'}, entries.map((entry) => {
  if (!entry.map) {
    return html('span', {}, html('i', {style: `background: ${css(entry.colour)}`}), entry.text);
  }
  const style = `background: linear-gradient(90deg, ${report.colours[entry.map].map(css)})`;
  return html('span', {class: 'ramp'}, entry.low, html('i', {style}), entry.high);
}));

const percent = (share, digits = 1) =>
    Number.isFinite(share) ? `${(100 * share).toFixed(digits)}%` : '–';
const number = (value, digits = 3) =>
    Number.isFinite(value) ? `${Number(value.toPrecision(digits))}` : '–';
const thinningNote = (stride) => stride > 1 ? ` One frame in ${stride} is stored here.` : '';
