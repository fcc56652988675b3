// Building elements. A study's words only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Every second piece is marked, as in study/marking.py. */
export function marked(pieces) {
  return pieces.map((piece, number) => (number % 2 ? element("mark", {}, piece) : piece));
}

/** The digit from 0 to 4 that is printed on the pressed key, on any keyboard. */
export function digitOf(event) {
  const found = /^(?:Digit|Numpad)([0-4])$/.exec(event.code) ?? /^([0-4])$/.exec(event.key);
  return found ? Number(found[1]) : null;
}
