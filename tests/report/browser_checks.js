'use strict';
// Runs ahead of a report's own scripts, and replaces the page with a verdict (see browser.sh).

{
  const failures = [];
  let checks = 0;
  const check = (holds, failure) => {
    ++checks;
    if (!holds) failures.push(failure);
  };
  const all = (selector) => [...document.querySelectorAll(selector)];
  const pixels = (canvas) => new Uint32Array(
      canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  const digest = (canvas) =>
      pixels(canvas).reduce((hash, pixel) => (Math.imul(hash, 31) + pixel) | 0, 0);
  const isDrawn = (canvas) =>
      pixels(canvas).filter(Boolean).length > 0.005 * canvas.width * canvas.height;

  const checkSurface = (canvas) => {
    const changes = (name, act) => {
      const before = digest(canvas);
      act();
      check(isDrawn(canvas), `the view is blank after ${name}`);
      check(digest(canvas) !== before, `the view is the same after ${name}`);
    };
    const point = (type, x, y) => {
      const {left, top, width, height} = canvas.getBoundingClientRect();
      canvas.dispatchEvent(
          new PointerEvent(type, {clientX: left + x * width, clientY: top + y * height}));
    };
    for (const button of all('.choices button').reverse()) {
      button.click();
      check(isDrawn(canvas), `the view of ${button.textContent} is blank`);
    }
    if (all('.choices button').length > 1)
      changes('recolouring', () => all('.choices button').at(-1).click());
    changes('dragging', () => {
      point('pointerdown', 0.1, 0.5);
      point('pointermove', 0.15, 0.5);
      point('pointerup', 0.15, 0.5);
    });
    for (const slider of all('input[type=range]')) {
      changes('moving the slider', () => {
        slider.value = slider.max;
        for (const type of ['input', 'change']) slider.dispatchEvent(new Event(type));
      });
    }
    for (const chooser of all('#patch input')) {
      const before = document.querySelector('#patch').innerHTML;
      for (let y = 0.3; y < 0.7 && chooser.value === '0'; y += 0.02) {
        for (const type of ['pointerdown', 'pointerup']) point(type, 0.125, y);
      }
      check(document.querySelector('#patch').innerHTML !== before, 'a click shows no other patch');
    }
  };

  addEventListener('error', (event) => failures.push(`${event.message} (line ${event.lineno})`));
  addEventListener(
      'securitypolicyviolation', (event) => failures.push(`fetches ${event.blockedURI}`));
  addEventListener('load', () => {
    check(all('h1').length === 1, 'the page has no title');
    for (const canvas of all('canvas')) check(isDrawn(canvas), `${canvas.ariaLabel} is blank`);
    all('.views').forEach(checkSurface);
    for (const mark of all('svg *')) {
      if ([...mark.attributes].some(({value}) => /NaN|Infinity|undefined/.test(value))) {
        failures.push(`a chart has no number for a ${mark.tagName}`);
      }
    }
    check(all('main script, main img, main b').length === 0, 'text became markup');
    document.documentElement.textContent = [
      '', `sections: ${all('section').map(({id}) => id).join(' ')}.`,
      `text: ${encodeURIComponent(all('h1')[0]?.textContent)}`,
      ...failures.length > 0 ? failures.map((failure) => `failed: ${failure}`) :
                               [`passed: ${checks} checks`],
      ''
    ].join('\n');
  });
}
