'use strict';
// Turns, moves and zooms the camera by mouse, touch and keyboard.

const zoomStep = 1.25;

const turned = (right, down) =>
    ({turn: (state.turn + right) % 360, tilt: clamp(state.tilt + down, -90, 90)});

/** Moved by so many of the subject's heights. */
const panned = (right, down) =>
    ({x: clamp(state.x - right, -1, 1), y: clamp(state.y + down, -1, 1)});

/** Zoomed about a point, given in the subject's heights from the middle of the view. */
function zoomed(factor, [right, down] = [0, 0]) {
  const zoom = clamp(state.zoom * factor, ...zoomRange);
  const part = state.zoom / zoom - 1;
  return {zoom, ...panned(part * right, part * down)};
}

const stepped = (frames) =>
    ({frame: (state.frame + frames + storedTimes.length) % storedTimes.length});

/** Makes the canvas of `raster` answer. `current()` gives the layout that it shows. */
function addGestures(raster, current) {
  const {canvas} = raster;
  const degreesPerPixel = 0.5;
  const clickRadius = 4;  // Pixels that a pointer may slip without dragging.
  const pointers = new Map();
  let travel = 0;

  const cellAt = ([x, y]) => current().cells.findLast((cell) => x >= cell.x && y >= cell.y);
  const inHeights = (pixels) => pixels * current().fineness / current().subjectHeight;
  const fromMiddle = (event) => {
    const [pixel, {middle, subjectHeight}] = [raster.locate(event), current()];
    const {x, y} = cellAt(pixel) ?? {x: 0, y: 0};
    return [(pixel[0] - x - middle[0]) / subjectHeight, (pixel[1] - y - middle[1]) / subjectHeight];
  };
  const hover = (event) => {
    const pixel = raster.locate(event);
    showTooltip(event, raster.vertexAt(pixel), cellAt(pixel)?.frame ?? state.frame);
  };
  const drag = (event, before) => {
    const [dx, dy] = [event.clientX - before.clientX, event.clientY - before.clientY];
    const other = [...pointers.values()].find(({pointerId}) => pointerId !== event.pointerId);
    if (other) {
      const gap = (it) => Math.hypot(it.clientX - other.clientX, it.clientY - other.clientY) || 1;
      return zoomed(gap(event) / gap(before), fromMiddle(other));
    }
    const pans = event.shiftKey || event.buttons > 1;
    return pans ? panned(inHeights(dx), inHeights(dy)) :
                  turned(degreesPerPixel * dx, degreesPerPixel * dy);
  };
  const release = (event) => {
    if (pointers.delete(event.pointerId) && pointers.size === 0) update({moving: false});
  };

  /** Selects the patch nearest to the middle of the first view. */
  const selectMiddle = () => {
    const [{middle: [x, y]}, {owner}] = [current(), raster];
    const gap = (pixel) => owner[pixel] < 0 ?
        Infinity :
        (pixel % canvas.width - x) ** 2 + (Math.floor(pixel / canvas.width) - y) ** 2;
    const nearest = owner.reduce((best, _, pixel) => gap(pixel) < gap(best) ? pixel : best, 0);
    togglePatch(patchOf?.[owner[nearest]]);
  };
  const arrow = (right, down) => ({shiftKey}) => nudge(
      shiftKey ? panned(0.05 * right / state.zoom, 0.05 * down / state.zoom) :
                 turned(10 * right, 10 * down));
  const keys = {
    ArrowLeft: arrow(-1, 0),
    ArrowRight: arrow(1, 0),
    ArrowUp: arrow(0, -1),
    ArrowDown: arrow(0, 1),
    '+': () => nudge(zoomed(zoomStep)),
    '=': () => nudge(zoomed(zoomStep)),
    '-': () => nudge(zoomed(1 / zoomStep)),
    '0': () => update(homeCamera),
    ',': () => nudge(stepped(-1)),
    '.': () => nudge(stepped(1)),
    ' ': () => update({playing: !state.playing}),
    Enter: selectMiddle,
    Escape: () => update({patches: []}),
  };

  fill(canvas, {
    tabindex: 0,
    onpointerdown(event) {
      travel = pointers.size > 0 ? Infinity : 0;
      pointers.set(event.pointerId, event);
      canvas.setPointerCapture(event.pointerId);
    },
    onpointermove(event) {
      const before = pointers.get(event.pointerId);
      if (!before) return hover(event);
      travel += Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
      pointers.set(event.pointerId, event);
      if (travel > clickRadius) update({...drag(event, before), moving: true});
    },
    onpointerup(event) {
      if (pointers.has(event.pointerId) && travel <= clickRadius && event.button === 0) {
        togglePatch(patchOf?.[raster.vertexAt(raster.locate(event))]);
        hover(event);
      }
      release(event);
    },
    onpointercancel: release,
    onpointerleave: ({pointerType}) => pointerType === 'touch' || hideTooltip(),
    oncontextmenu: (event) => event.preventDefault(),
    onwheel(event) {
      event.preventDefault();
      const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
      nudge(zoomed(zoomStep ** -notches, fromMiddle(event)));
    },
    onkeydown(event) {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key](event);
    },
  });
}
