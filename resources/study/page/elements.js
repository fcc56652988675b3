// Building elements. A study's words only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A stretch is a text, whether it is marked, and whether it is code, as in study/marking.py. */
export function styled(stretches) {
  return stretches.map(([text, isMarked, isCode]) => {
    const words = isMarked ? element("mark", {}, text) : text;
    return isCode ? element("code", {}, words) : words;
  });
}

export function plain(stretches) {
  return stretches.map(([text]) => text).join("");
}

/** One short line, as `shorten` in model/words.py. */
export function shorten(text, width) {
  const letters = [...text.trim().split(/\s+/).join(" ")];
  return letters.length > width ? `${letters.slice(0, width - 1).join("")}…` : letters.join("");
}

/** The digit from 0 to 4 that is printed on the pressed key, on any keyboard. */
export function digitOf(event) {
  const found = /^(?:Digit|Numpad)([0-4])$/.exec(event.code) ?? /^([0-4])$/.exec(event.key);
  return found ? Number(found[1]) : null;
}
