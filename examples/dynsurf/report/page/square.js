'use strict';
// Maps of the surface on the square domain.

function squareSection() {
  if (!document.getElementById('array-cut_faces')) return null;
  const size = 540;
  const flat = once(() => {
    const uv = readArray('uv', Float32Array);
    const vertexOf = readArray('vertex_of', Int32Array);
    const points = new Float32Array(4 * vertexOf.length);
    for (let i = 0; i < vertexOf.length; ++i) {
      points[4 * i] = size * uv[2 * i] - 0.5;
      points[4 * i + 1] = size * (1 - uv[2 * i + 1]) - 0.5;
      points[4 * i + 3] = 1;
    }
    return {points, vertexOf, faces: readArray('cut_faces', Int32Array)};
  });

  /** A map of the layer that `name()` gives. It is drawn only when it is near the screen. */
  const map = (name) => {
    const canvas = html('canvas', {class: 'map', role: 'img', width: size, height: size});
    const raster = new Raster(canvas);
    const [caption, key] = [html('figcaption'), html('div')];
    const vertexAt = (event) => raster.vertexAt(raster.locate(event));
    let shown = null;
    const draw = () => {
      const layer = layerNamed(name());
      const wanted = `${layer.name} ${layer.timed && state.frame} ${state.patches}`;
      if (wanted === shown) return;
      shown = wanted;
      raster.begin(size, size);
      const cell = {x: 0, y: 0, width: size, height: size};
      raster.draw(cell, flat().points, flat(), paintOf(layer, state.frame));
      raster.finish(2);
      canvas.ariaLabel = `${layer.name} on the square`;
      refill(caption, layer.name, layer.timed && html('span', {}, ` ${frameTitle(state.frame)}`));
      refill(key, layerKey(layer, state.frame));
    };
    let near = false;
    new IntersectionObserver((seen) => (near = seen.at(-1).isIntersecting) && draw())
        .observe(canvas);
    watchFrames(['patches', 'frame', 'colour'], () => near && draw());
    addEventListener('beforeprint', draw);
    addEventListener('load', () => setTimeout(draw, 500));
    return html(
        'figure', {}, caption, fill(canvas, {
          onclick: (event) => togglePatch(patchOf?.[vertexAt(event)]),
          onpointermove: (event) => showTooltip(event, vertexAt(event), state.frame),
          onpointerleave: hideTooltip,
        }),
        key);
  };
  const fixed = ['Shape index', 'Patch'].filter(layerNamed);
  const chosen = () => [...fixed, 'Plain'].includes(state.colour) ? layers[0].name : state.colour;
  return section(
      'square', 'Square domain',
      'The surface, cut open and flattened. A point keeps its place in every frame, so the maps ' +
          'play like a video. Shapes are distorted. The last map follows the surface’s colouring.',
      grid(260, fixed.map((name) => map(() => name)), map(chosen)));
}
