'use strict';
// Maps of the surface on the square domain.

function squareSection() {
  const faces = readArray('cut_faces', Int32Array);
  if (!faces) return null;
  const uv = readArray('uv', Float32Array);
  const vertexOf = readArray('vertex_of', Int32Array);
  const size = 540;
  const points = new Float32Array(4 * vertexOf.length);
  vertexOf.forEach(
      (_, i) => points.set([size * uv[2 * i], size * (1 - uv[2 * i + 1]), 0, 1], 4 * i));

  const map = (layer) => {
    const canvas = html('canvas', {
      class: 'map',
      role: 'img',
      'aria-label': `${layer.name} on the square`,
      onclick: (event) => raster.choosePatch(event),
    });
    const raster = new Raster(canvas);
    const plays = layer.name === 'Shape index';
    watch(plays ? ['patch', 'frame', 'moving'] : ['patch'], () => {
      const {top, bottom} = canvas.getBoundingClientRect();
      const outOfSight = top > innerHeight || bottom < 0;
      if (plays && state.moving && outOfSight) return;
      raster.begin(size, size);
      raster.draw(points, faces, paintOf(layer, state.frame), vertexOf);
      raster.finish();
    });
    return figure(layer.name, '', canvas, legend(layer.key()));
  };
  return section(
      'square', 'Square domain',
      'The surface, cut open and flattened. A point keeps its place in every frame, so the ' +
          'curvature map plays like a video. Areas are distorted.',
      grid(
          'min(320px, 100%)',
          ['Shape index', 'Patch', 'Label'].map(layerNamed).filter(Boolean).map(map)));
}
