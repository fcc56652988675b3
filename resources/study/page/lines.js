// The scrolling list of a screen's lines, as gui/study/line_list.py.

import { LineSight } from "./sight.js";

const OVERLAP = 0.15; // of the view, which stays in it when the next part is shown
const STEP = 0.25; // of the view, for an arrow key

export class LineList {
  constructor(list, sight) {
    Object.assign(this, { list, sight });
  }

  show(rows) {
    this.rows = rows;
    this.sights = rows.map(() => new LineSight(this.sight));
    this.list.replaceChildren(...rows);
    this.list.scrollTop = 0;
  }

  get view() {
    const list = this.list.getBoundingClientRect();
    const [top, bottom] = [Math.max(list.top, 0), Math.min(list.bottom, innerHeight)];
    return { top, bottom, height: bottom - top };
  }

  wordsOf(line) {
    return this.rows[line].firstChild.getBoundingClientRect();
  }

  noteSeen() {
    const { view } = this;
    this.sights.forEach((sight, line) => sight.note(this.wordsOf(line), view));
  }

  /** Whether the line is whole in view or, if it is long, takes up most of the view. */
  isInView(line) {
    const [words, view] = [this.wordsOf(line), this.view];
    const visible = Math.min(words.bottom, view.bottom) - Math.max(words.top, view.top);
    return visible >= words.height - this.sight.clipped || visible > view.height / 2;
  }

  /** A line that is too long for the view is shown from its beginning. */
  reveal(line) {
    const fits = this.rows[line].offsetHeight <= this.view.height;
    this.rows[line].scrollIntoView({ block: fits ? "nearest" : "start" });
  }

  /** Shows the first part of the line that has not been in view. */
  readOn(line) {
    const row = this.rows[line].getBoundingClientRect();
    const { top, bottom, height } = this.view;
    const unseen = this.sights[line].firstUnseen(this.wordsOf(line));
    const toEnd = row.bottom - bottom; // where its buttons are
    const toUnseen = toEnd < unseen - top ? toEnd : unseen - OVERLAP * height - top;
    this.list.scrollTop += Math.max(toUnseen, row.top - top);
    // On a very small screen, the page itself has to scroll.
    this.list.scrollIntoView({ block: "nearest" });
  }

  /** Says whether the line goes on in that direction. */
  scrollWithin(line, by) {
    if (!this.rows[line] || !this.isInView(line)) return false;
    const [row, view] = [this.rows[line].getBoundingClientRect(), this.view];
    const beyond = by > 0 ? row.bottom - view.bottom : view.top - row.top;
    if (beyond <= this.sight.clipped) return false;
    this.list.scrollTop += by * Math.min(beyond, STEP * view.height);
    this.noteSeen();
    return true;
  }

  /** Says whether there is anything to scroll. */
  page(by) {
    this.list.scrollTop += by * (1 - OVERLAP) * this.view.height;
    this.noteSeen();
    return this.list.scrollHeight > this.list.clientHeight + this.sight.clipped;
  }
}
