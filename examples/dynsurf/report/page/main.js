'use strict';
// Puts the page together.

function summary() {
  return html(
      'header', {}, html('p', {class: 'brand'}, 'dynsurf'), html('h1', {}, report.title),
      html(
          'dl', {class: 'facts'},
          report.facts.map(
              ({name, value}) => html('div', {}, html('dt', {}, name), html('dd', {}, value)))),
      report.warnings.map((text) => html('p', {class: 'warning'}, text)));
}

document.title = `${report.title} – dynsurf`;
document.body.classList.toggle('picture', presets.has('picture'));
fill(document.querySelector('main'), {}, [
  summary(),
  surfaceSection(),
  patchSection(),
  squareSection(),
  trackingSection(),
  report.protocols.map(protocolSection),
  codebookSection(),
]);
