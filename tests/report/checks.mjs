// Works every control of the reports named, and prints what it found (see browser.sh).

import {pathToFileURL} from 'node:url';

import {Browser, shift} from './browser.mjs';

const page = await new Browser().start();
const views = '.views';
let checks = 0;

function check(holds, failure) {
  ++checks;
  if (holds) return;
  console.log(`failed: ${failure}`);
  process.exitCode = 1;
}

const texts = (selector) => page.run(
    (query) => [...document.querySelectorAll(query)].map((it) => it.textContent), selector);
const has = async (selector) => (await texts(selector)).length > 0;
const hash = () => page.run(() => location.hash);

/** Marks the button that starts with `text`, and gives a selector for it. */
const named = (text) => page.run((start) => {
  const id = `button-${start.replace(/\W/g, '')}`;
  [...document.querySelectorAll('button')]
      .find((it) => (it.ariaLabel ?? it.textContent).startsWith(start))
      .id = id;
  return `#${id}`;
}, text);
const push = async (text) => page.press(await named(text), ['Enter']);

/** A digest of a canvas, the share that is drawn, and whether any of that touches a view's edge. */
async function look(selector = views) {
  await page.settle();
  return page.run((query) => {
    const canvas = document.querySelector(query);
    const {width, height} = canvas;
    const pixels =
        new Uint32Array(canvas.getContext('2d').getImageData(0, 0, width, height).data.buffer);
    let [digest, drawn, cropped] = [0, 0, false];
    for (let i = 0; i < pixels.length; ++i) {
      digest = (Math.imul(digest, 31) + pixels[i]) | 0;
      if (pixels[i] === 0) continue;
      ++drawn;
      cropped ||= i < width || i % (width / 4) === 0;
    }
    return {digest, drawn: drawn / pixels.length, cropped};
  }, selector);
}

async function changesView(what, act) {
  const before = await look();
  await act();
  const after = await look();
  check(
      after.drawn > 0.01 && after.digest !== before.digest,
      `${what} leaves the view the same or blank`);
}

/** A point of the screen at which the first view shows the surface. */
async function onSurface() {
  const [across, down] = await page.run(() => {
    const canvas = document.querySelector('.views');
    const width = canvas.width / 4;
    const {data} = canvas.getContext('2d').getImageData(0, 0, width, canvas.height);
    const solid =
        (i) => [0, 6, -6, 6 * width, -6 * width].every((step) => data[4 * (i + step) + 3] === 255);
    const inside = range(data.length / 4).filter(solid);
    const pixel = inside[inside.length >> 1];
    return [pixel % width / canvas.width, pixel / width / canvas.height];
  });
  return page.locate(views, across, down);
}

async function checkCamera(url) {
  const home = await look();
  check(home.drawn > 0.01, 'the surface is blank');
  if (home.drawn <= 0.01) return false;
  const point = await onSurface();
  await page.mouse('mouseMoved', point);
  check((await texts('.tooltip:not([hidden]) dt')).includes('Vertex'), 'hovering gives no values');
  for (const [right, down] of [[70, 80], [100, -220]]) {
    await changesView('dragging', () => page.drag(point, right, down));
    check(!(await look()).cropped, 'turning crops the subject');
  }
  await changesView(
      'the wheel', () => page.mouse('mouseWheel', {...point, deltaX: 0, deltaY: -200}));
  await changesView('Shift-dragging', () => page.drag(point, 15, 15, shift));
  check(/zoom=1.5.*x=/.test(await hash()), 'the address lacks the camera');
  const [moved, link] = [await look(), await hash()];
  await push('Reset view');
  check((await look()).digest === home.digest, 'Reset does not restore the view');
  await changesView(
      'Back', () => page.run(() => new Promise((onpopstate) => {
                                     Object.assign(window, {onpopstate}).history.back();
                                   }).then(() => null)));
  check(
      await hash() === link && Math.abs((await look()).drawn / moved.drawn - 1) < 0.01,
      'Back shows another view');
  await page.run(
      () => new Promise((onpopstate) => Object.assign(window, {onpopstate}).history.forward())
                .then(() => null));
  check((await look()).digest === home.digest, 'Forward shows another view');
  await changesView('pinching', () => page.pinch(point));
  for (const name of ['Zoom out', 'Zoom in']) await changesView(name, () => push(name));
  await page.press(views, ['0', 'ArrowLeft', 'ArrowDown', '+', '+', '-', '.', '.', ',']);
  await page.press(views, ['ArrowUp'], shift);
  await page.settle();
  check(
      /frame=.*turn=-10&tilt=16&zoom=1.25&y=-0.04/.test(await hash()),
      `the keys gave ${await hash()}`);
  await changesView('another up', () => page.press('[name=up]', ['End']));
  const chosen = await look();
  await page.open(url + await hash());
  check((await look()).digest === chosen.digest, 'a copied link shows another view');
  await page.open(url);
  return true;
}

async function checkColoursAndTime() {
  const names = await texts('[aria-label="Colour by"] button');
  console.log(`colours: ${names.join(', ')}.`);
  for (const i of names.keys()) {
    await page.click(`[aria-label="Colour by"] button:nth-child(${i + 1})`);
    check((await look()).drawn > 0.01, `${names[i]} is blank`);
    const key = await page.run(() => document.querySelector('.key').innerText);
    check(
        /\w+ \w+ \w+.*\./.test(key) && !/NaN|(?<!or )undefined/.test(key),
        `${names[i]} has the legend "${key}"`);
    if (i === 0) console.log(`legend: ${(await texts('.key .legend span')).join(', ')}.`);
  }
  await changesView('recolouring', () => push(names[0]));
  await page.press('[name=vertex]', ['3', 'Enter']);
  check((await texts('.inspected dd'))[0] === '3', 'a vertex named gives no values');
  await changesView('the slider', () => page.press('[type=range]', ['End']));
  await changesView('playing', async () => {
    await page.press(views, [' ']);
    await page.run(async () => {
      while (state.frame === storedTimes.length - 1) await new Promise(requestAnimationFrame);
      update({playing: false, frame: 1});
    });
  });
  await push('Play');
  await push('Pause');
  await changesView('four moments', () => page.press('[name=views]', ['ArrowDown']));
  const label = await page.run(() => document.querySelector('.views').ariaLabel);
  check(new Set(label.match(/frame \d+/g)).size === 4, `the moments are "${label}"`);
  await changesView('one view', () => page.press('[name=views]', ['ArrowDown']));
  await page.press('[name=views]', ['Home']);
  const png = await page.download(await named('Save PNG'));
  check(
      png.readUInt32BE(16) === 3600 && png.includes('pHYs') && png.length > 20_000,
      'the PNG is small or blank');
}

async function checkPatches() {
  const selected = async () => (await page.settle(), (await texts('#patch table .legend')).length);
  const axes = async () => (await page.settle(), (await texts('#patch .grid svg text')).join());
  await changesView('a click', async () => page.click(await onSurface()));
  const alone = await axes();
  const [first] = (await hash()).match(/(?<=patches=)\d+/) ?? [];
  await page.press('[name=patch]', [first === '1' ? '2' : '1', 'Enter']);
  check(await selected() === 2, 'two patches are not shown together');
  check(alone !== '' && await axes() === alone, 'the axes do not hold still');
  const curves = async () =>
      (await page.settle(), (await texts('#patch .grid path[fill=none]')).length);
  check(await curves() === 4, 'two patches have not two signals and two spectra');
  await page.press('[name=rebuilt]', [' ']);
  check(await curves() === 6, 'there is no reconstruction');
  await page.press('[name=channel]', ['End']);
  check(await curves() > 6, 'all signals are one');
  const still = await axes();
  await page.click('[name=fit]');
  check(await axes() !== still, 'the axes do not fit the selection');
  const borrowed = await page.run(() => {
    const own = report.classes.map((_, c) => css(categoryColour(c)));
    return [...document.querySelectorAll('#patch rect')].some(
        (it) => own.includes(it.getAttribute('fill')));
  });
  check(!borrowed, 'a mode has the colour of a class');
  await page.press('[name=channel]', ['Home']);
  await push('Remove patch');
  check(await selected() === 1, 'a patch cannot be removed');
  await push('Clear selection');
  check(await selected() === 0, 'the selection cannot be cleared');
  await page.press(views, ['Enter']);
  check(await selected() === 1, 'Enter selects nothing');
  await page.press(views, ['Escape']);
  await page.click('#square figure:last-child canvas');
  check((await look('#square canvas')).drawn > 0.9, 'the square is blank');
  check(await selected() === 1, 'a click on the square selects nothing');
  await push('Select one of each');
  check(await selected() >= 2, 'not every class is selected');
}

async function checkTracking() {
  const [worst] = await texts('#tracking .row .jump');
  await page.click('#tracking .row .jump');
  check(worst.startsWith(`${(await texts('output'))[0]}:`), 'the worst frame is not shown');
  await page.click(await page.locate('#tracking .timed', 0.05));
  check(!(await hash()).includes('frame='), 'a click on a chart does not go to its frame');
  if (!await has('.losses')) return;
  await page.click('.losses .jump');
  check((await texts('output'))[0].endsWith('lost'), 'a lost frame is not marked');
  console.log(`loss: ${await texts('#surface .warning')}`);
}

async function checkScores(section) {
  const column = (i) => texts(`${section} .scores tr > :nth-child(${i}):not([scope=col])`);
  await page.press(`${section} .scores th button`, ['Enter']);
  const names = await column(1);
  check(
      names.every((name, i) => i === 0 || names[i - 1].localeCompare(name) <= 0),
      'the names are not sorted');
  await page.press(null, ['Enter']);
  check((await column(1)).reverse().join() === names.join(), 'the order does not reverse');
  const columns = (await texts(`${section} .scores th button`)).length;
  for (const i of new Set([2, columns])) {
    await page.click(`${section} .scores th:nth-child(${i}) button`);
    const scores = (await column(i)).map(parseFloat).filter(Number.isFinite);
    check(
        scores.every((score, m) => m === 0 || score <= scores[m - 1]), 'the scores are not sorted');
    const diagonals = await page.run(
        (query) => [...document.querySelectorAll(query)].map(({rows: [head, ...rows]}) => {
          const names = [...head.cells].map((cell) => cell.textContent);
          const share = (cell) => parseFloat(cell?.textContent) / 100;
          return 100 *
              sum(rows.map(
                  ({cells}) => share(cells[names.indexOf(cells[0].textContent)]) *
                      (share(cells[names.indexOf('weight')]) || 1 / rows.length)));
        }),
        `${section} .confusion`);
    check(
        scores.every((score, m) => Math.abs(score - diagonals[m]) < 0.2),
        `the table has ${scores}, the matrices ${diagonals}`);
  }
}

async function checkCharts() {
  await page.settle();
  const svg = `${await page.download('.savers button')}`;
  const parses = (text) =>
      new DOMParser().parseFromString(text, 'image/svg+xml').querySelector('svg > .axis') !== null;
  check(await page.run(parses, svg), 'a saved chart is no SVG');
  const csv = `${await page.download('.savers button + button')}`;
  check(
      /^"\w.*\n.*\d/.test(csv) && !/(^|,)"[=+@]/m.test(csv),
      `a saved table is "${csv.slice(0, 80)}"`);
  const titles = await texts('.plot .axis');
  check(titles.length === 2 * (await texts('.plot')).length, 'a chart lacks an axis');
  for (const title of titles)
    check(/\(.+\)|^(patch|method)$/.test(title), `the axis "${title}" has no unit`);
}

/** A walker, a horse and a hanging sheet, as their boxes in three frames, with each axis up. */
async function checkUpright() {
  const walker = [
    [[-1, 0.2, 1], [-0.3, 0.9, 1.8]], [[0, 0, 0], [1.7, 1.75, 1.7]],
    [[0.3, 0.5, 0.2], [1.1, 1.2, 1]]
  ];
  const horse = [[[-0.2], [0.2]], [[0], [1.4]], [[-1.2], [0.9]]];
  const sheet = [[[-0.5], [0.5]], [[-1], [0]], [[-0.1], [0.2]]];
  const flipped = (sides) =>
      sides.map(([low, high]) => [high, low].map((side) => side.map((x) => -x)));
  const turns = ([x, y, z]) => [[y, z, x], [x, y, z], [z, x, y]];
  const subjects = [...turns(walker), ...turns(flipped(walker)), ...turns(horse).slice(1), sheet];
  const found = await page.run((all) => all.map(likelyUp).join(' '), subjects);
  check(found === 'x y z -x -y -z y z y', `subjects stand along ${found}`);
}

async function checkLayout() {
  for (const width of [390, 1024]) {
    await page.resize(width);
    await page.settle();
    const faults = await page.run(() => {
      const all = (query) => [...document.querySelectorAll(query)];
      const isUnnamed = (it) => !(it.ariaLabel || it.labels?.length || it.textContent);
      return [
        document.documentElement.scrollWidth > innerWidth && 'the page scrolls sideways',
        all('svg *').some(
            (it) => [...it.attributes].some(({value}) => /NaN|Infinity|undefined/.test(value))) &&
            'a mark has no number',
        all('main script, main img, main b').length > 0 && 'text became markup',
        all('button, input, select, .views').some((it) => it.tabIndex < 0 || isUnnamed(it)) &&
            'a control is unnamed or out of the keyboard’s reach',
        all('.legend i').some((it) => getComputedStyle(it).printColorAdjust !== 'exact') &&
            'a legend would print blank',
      ].filter(Boolean);
    });
    check(faults.length === 0, `at ${width} pixels ${faults.join(', and ')}`);
  }
}

try {
  await page.resize(1024);
  for (const url of process.argv.slice(2).map((file) => `${pathToFileURL(file)}`)) {
    await page.open(url);
    const sections =
        await page.run(() => [...document.querySelectorAll('section')].map(({id}) => id));
    console.log(`sections: ${sections.join(' ')}.\ntitle: ${await texts('h1')}`);
    for (const warning of await texts('header .warning')) console.log(`warning: ${warning}`);
    if (sections.includes('surface') && await checkCamera(url)) {
      await checkColoursAndTime();
      if (sections.includes('patch')) await checkPatches();
      if (sections.includes('tracking')) await checkTracking();
    }
    for (const id of sections.filter((it) => it.startsWith('protocol')))
      await checkScores(`#${id}`);
    if (await has('.plot')) await checkCharts();
    await checkUpright();
    await checkLayout();
    check(page.errors.length === 0, page.errors.splice(0).join('\n'));
  }
  if (!process.exitCode) console.log(`passed: ${checks} checks`);
} finally {
  await page.stop();
}
