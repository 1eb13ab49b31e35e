'use strict';
// The surface, with its controls.

function surfaceCanvas() {
  const canvas = html('canvas', {class: 'views', role: 'application'});
  const raster = new Raster(canvas);
  let layout = null;
  watchFrames([...viewKeys, 'moving', 'playing', 'pageWidth'], () => {
    const quick = state.moving || state.playing;
    layout = layOut(canvas.clientWidth, quick ? 1 : 2);
    canvas.style.aspectRatio = layout.width / layout.height;
    drawViews(raster, layout, quick && state.zoom < 3 ? scene.rough() : scene.fine);
  });
  addGestures(raster, () => layout);
  return canvas;
}

function layerButtons() {
  return html(
      'div', {class: 'choices', role: 'group', 'aria-label': 'Colour by'}, layers.map(({name}) => {
        const element = button(name, () => update({colour: name}));
        watch(['colour'], () => element.ariaPressed = name === state.colour);
        return element;
      }));
}

function viewControls() {
  const kinds =
      [{views: '4', moments: false}, {views: '4', moments: true}, {views: '1', moments: false}];
  const select = html(
      'select', {name: 'views', onchange: () => update(kinds[select.selectedIndex])},
      ['four sides', 'four moments', 'one view'].map((text) => html('option', {}, text)));
  watch(['views', 'moments'], () => {
    select.selectedIndex = state.moments ? 1 : state.views === '1' ? 2 : 0;
  });
  return row(
      html('label', {}, 'Show ', select), dropDown('Up', 'up', upChoices),
      html(
          'span', {class: 'choices'},
          button('+', () => update(zoomed(zoomStep)), {'aria-label': 'Zoom in'}),
          button('−', () => update(zoomed(1 / zoomStep)), {'aria-label': 'Zoom out'}),
          button('Reset view', () => update(homeCamera))),
      button('Save PNG', savePicture));
}

function player() {
  const {frames, fps} = report.surface;
  const slowest = 400;  // Milliseconds from one stored frame to the next.
  const rate = Math.max(fps / 1000, report.surface.stride / slowest);
  const toggle = button('', () => update({playing: !state.playing}), {class: 'play'});
  let request;
  watch(['playing'], () => {
    toggle.textContent = state.playing ? 'Pause' : 'Play';
    cancelAnimationFrame(request);
    let [time, shown, clock] = [0, -1, performance.now()];
    const advance = (now) => {
      if (state.frame !== shown) time = storedTimes[state.frame];
      time = (time + Math.max(0, now - clock) * rate) % frames;
      [shown, clock] = [storedTimes.findLastIndex((stored) => stored <= time), now];
      update({frame: shown});
      request = requestAnimationFrame(advance);
    };
    if (state.playing) request = requestAnimationFrame(advance);
  });
  const slider = html('input', {
    class: 'grow',
    type: 'range',
    min: 0,
    max: storedTimes.length - 1,
    'aria-label': 'Frame',
    oninput: () => nudge({frame: slider.valueAsNumber}),
  });
  const readout = html('output');
  watch(['frame'], () => {
    slider.value = state.frame;
    readout.textContent = slider.ariaValueText = frameTitle(state.frame);
  });
  return row(storedTimes.length > 1 && [toggle, slider], readout);
}

function lossNotice() {
  const frame = report.tracking[storedTimes[state.frame]];
  return frame?.lost && html('p', {class: 'warning'}, `This frame is lost: ${lossReason(frame)}`);
}

/** The facts that hovering gives, for a vertex named by its number. */
function vertexInspector() {
  setting('vertex', -1, (text) => /^\d+$/.test(text) && +text < scene.count ? +text : undefined);
  const field = numberField(
      'Values at vertex', 'vertex', scene.count, (v) => update({vertex: v >= 0 ? v : -1}));
  watch(['vertex'], () => field.lastChild.value = state.vertex < 0 ? '' : state.vertex);
  const facts = () =>
      state.vertex >= 0 && factList(vertexFacts(state.vertex, state.frame), 'inline');
  return row(field, live(['vertex', 'frame'], facts, {class: 'grow inspected'}));
}

function surfaceSection() {
  if (!scene) return null;
  const about = 'Drag to turn, Shift-drag to move, and scroll or pinch to zoom. Point at a place ' +
      `for its values${report.signals ? ', and click it to see its dynamics below' : ''}.`;
  const key = html('div', {class: 'key'});
  let shown;
  watch(['colour', 'frame'], () => {
    const layer = layerNamed(state.colour);
    const wanted = layer.name + layer.aside?.(state.frame);
    if (wanted !== shown) refill(key, layerKey(layer, state.frame));
    shown = wanted;
  });
  return section(
      'surface', 'Surface', about + thinningNote(report.surface.stride), layerButtons(),
      viewControls(), surfaceCanvas(),
      html(
          'p', {class: 'note keys'},
          'Keys: arrows turn, and with Shift move; + and − zoom; 0 resets; comma and full stop ' +
              'step; Space plays; Enter selects the patch in the middle; Escape clears.'),
      key, live(['patches'], () => state.patches.length > 0 && legend(selectionEntries())),
      player(), live(['frame'], lossNotice), vertexInspector());
}
