'use strict';
// The surface from four sides or at four moments, with its controls.

function surfaceViews(scene) {
  const canvas = html('canvas', {class: 'views', role: 'img', 'aria-label': 'The surface'});
  const raster = new Raster(canvas);
  watch(['layer', 'frame', 'patch', 'yaw', 'pitch', 'up', 'moments', 'moving'], () => {
    const {frames} = report.surface;
    const fineness = state.moving ? 1 : 2;
    const [wide, upright] = scene.footprint(state.up, 0);
    const cell = 280 * fineness;
    const height = Math.round(clamp(300 * upright / wide || 0, 300, 480)) * fineness;
    const scale = 0.97 * Math.min(cell / wide, height / scene.footprint(state.up, state.pitch)[1]);
    let paint = null;
    raster.begin(4 * cell, height);
    for (const view of range(4)) {
      const frame =
          state.moments ? (state.frame + Math.floor(view * frames / 4)) % frames : state.frame;
      const yaw = state.moments ? state.yaw : state.yaw + view * Math.PI / 2;
      if (state.moments || !paint) paint = paintOf(state.layer, frame);
      scene.load(frame);
      raster.draw(scene.project(yaw, scale, (view + 0.5) * cell, height / 2), scene.faces, paint);
    }
    raster.finish();
  });

  let grip = null;
  const release = () => {
    if (grip?.dragged) update({moving: grip.wasMoving});
    grip = null;
  };
  return fill(
      canvas, {
        onpointerdown(event) {
          grip = {
            x: event.clientX,
            y: event.clientY,
            yaw: state.yaw,
            pitch: state.pitch,
            wasMoving: state.moving
          };
          if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
        },
        onpointermove(event) {
          if (!grip) return;
          const [dx, dy] = [event.clientX - grip.x, event.clientY - grip.y];
          grip.dragged ||= Math.hypot(dx, dy) > 4;
          if (!grip.dragged) return;
          update({
            yaw: grip.yaw + dx / 100,
            pitch: clamp(grip.pitch + dy / 100, -1.5, 1.5),
            moving: true
          });
        },
        onpointerup(event) {
          if (grip && !grip.dragged) raster.choosePatch(event);
          release();
        },
        onpointercancel: release,
      },
      []);
}

function layerButtons() {
  return html('div', {class: 'choices grow'}, layers.map((layer) => {
    const button = html('button', {onclick: () => update({layer})}, layer.name);
    watch(['layer'], () => button.setAttribute('aria-pressed', layer === state.layer));
    return button;
  }));
}

/** A list of `options`, which calls `choose` with the number of the one picked. */
function dropDown(label, options, first, choose) {
  const select = html(
      'select', {onchange: () => choose(select.selectedIndex)},
      options.map((option) => html('option', {}, option)));
  select.selectedIndex = first;
  return html('label', {}, `${label} `, select);
}

function player() {
  const {frames, stride, fps} = report.surface;
  let timer = null;
  const toggle = () => {
    const next = () => update({frame: (state.frame + 1) % frames});
    timer = timer ? clearInterval(timer) : setInterval(next, clamp(1000 * stride / fps, 15, 400));
    button.textContent = timer ? 'Pause' : 'Play';
    update({moving: Boolean(timer)});
  };
  const button = html('button', {class: 'play', onclick: toggle}, 'Play');
  const slider = html('input', {
    class: 'grow',
    type: 'range',
    min: 0,
    max: frames - 1,
    'aria-label': 'Frame',
    oninput: () => update({frame: slider.valueAsNumber, moving: true}),
    onchange: () => update({moving: Boolean(timer)}),
  });
  const readout = html('output');
  watch(['frame'], () => {
    const lost = report.tracking[state.frame * stride]?.lost;
    slider.value = state.frame;
    readout.textContent = `frame ${frameNumber(state.frame * stride)}${lost ? ', lost' : ''}`;
  });
  return frames > 1 && html('div', {class: 'row'}, button, slider, readout);
}

function surfaceSection() {
  if (!report.surface) return null;
  const {frames, stride} = report.surface;
  const scene = new Scene();
  const preset = (name) => Number(presets.get(name)) || 0;
  update({
    layer: layerNamed(presets.get('colour')) ?? layers[0],
    frame: clamp(
        Math.round((preset('frame') - report.firstFrame) / report.frameStep / stride), 0,
        frames - 1),
    yaw: preset('turn') * Math.PI / 180,
    up: scene.likelyUp,
    moments: presets.has('moments'),
  });
  const key = html('div', {class: 'key'});
  watch(['layer'], () => key.replaceChildren(legend(state.layer.key())));
  const about = `Drag to turn it.${report.signals ? ' Click a patch to see its dynamics.' : ''}`;
  return section(
      'surface', 'Surface', about + thinningNote(stride),
      html(
          'div', {class: 'row'}, layerButtons(),
          dropDown(
              'Four', ['sides', 'moments'], Number(state.moments),
              (i) => update({moments: i === 1})),
          dropDown('Up', ['x', 'y', 'z'], state.up, (up) => update({up}))),
      surfaceViews(scene), key, player());
}
