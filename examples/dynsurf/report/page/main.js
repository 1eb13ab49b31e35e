'use strict';
// Puts the page together.

function summary() {
  return html(
      'header', {}, html('p', {class: 'brand'}, 'dynsurf'), html('h1', {}, report.title),
      factList(report.facts.map(({name, value}) => [name, value]), 'facts'),
      report.warnings.map((text) => html('p', {class: 'warning'}, text)),
      report.notes.length > 0 &&
          html('ul', {class: 'note'}, report.notes.map((text) => html('li', {}, text))));
}

const main = document.querySelector('main');
document.title = `${report.title} – dynsurf`;
document.body.append(tooltip);
watch(['picture'], () => document.body.classList.toggle('picture', state.picture));
fill(main, {}, [
  summary(),
  surfaceSection(),
  patchSection(),
  trackingSection(),
  squareSection(),
  report.protocols.map(protocolSection),
  codebookSection(),
]);
new ResizeObserver(() => update({pageWidth: main.clientWidth})).observe(main);
