'use strict';
// Page elements, colours and numbers. Strings only ever become text nodes, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on'))
      element.addEventListener(name.slice(2), value);
    else
      element.setAttribute(name, value);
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

const note = (text) => html('p', {class: 'note'}, text);
const section = (id, title, about, ...children) =>
    html('section', {id}, html('h2', {}, title), note(about), children);
const grid = (cellWidth, ...cells) =>
    html('div', {class: 'grid', style: `--cell: ${cellWidth}`}, cells);
const figure = (title, aside, ...children) => html(
    'figure', {}, html('figcaption', {}, title, aside && html('span', {}, ` ${aside}`)), children);

const css = (colour) => `rgb(${colour.join()})`;
const categoryColour = (c) => c < 0 ?
    report.colours.missing :
    report.colours.categorical[c % report.colours.categorical.length];

/** The colour at `share`, 0 to 1, along the map 'sequential' or 'diverging'. */
function rampColour(map, share) {
  const stops = report.colours[map];
  if (Number.isNaN(share)) return report.colours.missing;
  return stops[Math.round(clamp(share, 0, 1) * (stops.length - 1))];
}

const swatch = (colour, text) =>
    html('span', {}, html('i', {style: `background: ${css(colour)}`}), text);
const rampKey = (map, low, high) => html(
    'span', {}, low, html('i', {
      class: 'ramp',
      style: `background: linear-gradient(90deg, ${report.colours[map].map(css)})`
    }),
    high);
const legend = (...entries) => html('div', {class: 'legend'}, entries);

const percent = (share, digits = 1) =>
    Number.isFinite(share) ? `${(100 * share).toFixed(digits)}%` : '–';
const number = (value, digits = 3) =>
    Number.isFinite(value) ? `${Number(value.toPrecision(digits))}` : '–';
const thinningNote = (stride) => stride > 1 ? ` One frame in ${stride} is stored here.` : '';
