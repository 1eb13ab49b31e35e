'use strict';
// The camera, and the picture that it takes: one view, four sides or four moments.

const homeCamera = {
  turn: 0,
  tilt: 6,
  zoom: 1,
  x: 0,
  y: 0
};
const zoomRange = [0.25, 64];
const viewKeys =
    ['colour', 'frame', 'patches', 'up', 'views', 'moments', ...Object.keys(homeCamera)];

if (scene) {
  choiceSetting('up', upChoices, likelyUp(scene.sides()));
  choiceSetting('views', ['4', '1']);
  flagSetting('moments');
  numberSetting('turn', homeCamera.turn, -360, 360);
  numberSetting('tilt', homeCamera.tilt, -90, 90);
  numberSetting('zoom', homeCamera.zoom, ...zoomRange);
  // The point in the middle of a view, in the subject's heights from its own middle.
  numberSetting('x', homeCamera.x, -1, 1);
  numberSetting('y', homeCamera.y, -1, 1);
}

/** The cells of a picture that is `width` CSS pixels across, with `fineness` pixels to each. */
function layOut(width, fineness) {
  const count = state.moments ? 4 : Number(state.views);
  const columns = Math.min(count, width < 640 ? 2 : 4);
  const [across, tall] = scene.footprint(state.up);
  const caption = count > 1 ? 22 : 0;
  const highest = state.picture ? Infinity : count > 1 ? 480 : 600;
  const room = Math.min(width / columns * tall / across, highest);
  const cell = {
    width: Math.floor(width / columns * fineness),
    height: Math.floor((room + caption) * fineness),
  };
  const frames = storedTimes.length;
  const cells = range(count).map(
      (i) => ({
        ...cell,
        x: i % columns * cell.width,
        y: Math.floor(i / columns) * cell.height,
        frame: (state.frame + (state.moments ? Math.floor(i * frames / 4) : 0)) % frames,
        turn: state.turn + (state.moments ? 0 : 90 * i),
      }));
  const scale = 0.97 * state.zoom * fineness * room / tall;
  return {
    cells,
    scale,
    fineness,
    width: columns * cell.width,
    height: count / columns * cell.height,
    subjectHeight: scale * tall,
    middle: [cell.width / 2, room * fineness / 2],
  };
}

/** Draws the cells of `layout`, from the `detail` of the scene given. */
function drawViews(raster, layout, detail) {
  const {cells, scale, fineness, middle, subjectHeight} = layout;
  raster.begin(layout.width, layout.height);
  for (const cell of cells) {
    const x = cell.x + middle[0] - state.x * subjectHeight;
    const y = cell.y + middle[1] + state.y * subjectHeight;
    const points = scene.project(cell.frame, detail, {...state, turn: cell.turn}, scale, x, y);
    const paint = paintOf(layerNamed(state.colour), cell.frame);
    raster.draw({...cell, height: Math.floor(2 * middle[1])}, points, detail, paint);
  }
  const context = raster.finish(Math.ceil(fineness));
  context.font = `${13 * fineness}px system-ui, sans-serif`;
  Object.assign(context, {textAlign: 'center', fillStyle: softInk});
  const captions =
      cells.map(({frame}, i) => state.moments ? frameTitle(frame) : `turned ${90 * i}°`);
  for (const [i, {x, y, height}] of cells.length > 1 ? cells.entries() : []) {
    context.fillText(captions[i], x + middle[0], y + height - 6 * fineness);
  }
  raster.canvas.ariaLabel = `The surface${cells.length > 1 ? `: ${captions.join('; ')}` : ''}`;
}

function frameTitle(frame) {
  const time = storedTimes[frame];
  return `frame ${frameNumber(time)}${report.tracking[time]?.lost ? ', lost' : ''}`;
}

/** Draws a legend's `entries` in lines from the top of `context`, and returns their height. */
function drawLegend(context, width, entries) {
  const line = 22;
  const rampWidth = 180;
  let [x, y] = [8, line];
  context.font = '13px system-ui, sans-serif';
  const write = (text) => {
    context.fillStyle = css(ink);
    context.fillText(text, x, y);
    x += context.measureText(text).width + 6;
  };
  const patch = (colour, size) => {
    context.fillStyle = css(colour);
    context.fillRect(x, y - 11, size + 0.5, 12);
    x += size;
  };
  for (const {colour, text, map, low, high} of entries) {
    const size = context.measureText(text ?? low + high).width + (map ? rampWidth : 0) + 24;
    if (x > 8 && x + size > width) [x, y] = [8, y + line];
    const stops = map ? report.colours[map] : colour ? [colour] : [];
    if (map) write(low);
    for (const stop of stops) patch(stop, map ? rampWidth / stops.length : 12);
    x += 6;
    write(text ?? high);
    x += 12;
  }
  return y + line / 2;
}

/** Saves the picture and its legend, 12 inches wide at 300 dots an inch. */
function savePicture() {
  const [width, fineness] = [1200, 3];
  const layer = layerNamed(state.colour);
  const raster = new Raster(html('canvas'));
  drawViews(raster, layOut(width, fineness), scene.fine);
  const entries = [
    {text: `${layer.name}${state.moments ? '' : `, ${frameTitle(state.frame)}`}`},
    ...layer.entries(state.frame),
    ...selectionEntries(),
  ];
  const canvas = html('canvas', {width: raster.canvas.width});
  const context = canvas.getContext('2d');
  canvas.height = raster.canvas.height + fineness * drawLegend(context, width, entries);
  context.fillStyle = '#fff';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(raster.canvas, 0, 0);
  context.setTransform(fineness, 0, 0, fineness, 0, raster.canvas.height);
  drawLegend(context, width, entries);
  // A pHYs chunk, after PNG's signature and header, states 11,811 dots a metre.
  const resolution = Uint8Array.from(atob('AAAACXBIWXMAAC4jAAAuIwF4pT92'), (c) => c.charCodeAt(0));
  canvas.toBlob(
      (png) => download(
          `${report.title} ${layer.name}`, 'png', [png.slice(0, 33), resolution, png.slice(33)],
          png.type));
}

const selectionEntries = () =>
    state.patches.map((patch, i) => ({colour: seriesColour(i), text: `patch ${patch}`}));
