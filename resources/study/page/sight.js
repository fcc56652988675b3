// What of a line has been in view, as study/sight.py, whose figures are in `sight`.

/** The moment after something has appeared, in which no key or tap can be meant for it. */
export class Glance {
  constructor(sight) {
    Object.assign(this, { sight, began: -Infinity });
  }

  begin() {
    this.began = performance.now();
  }

  get isOver() {
    return performance.now() - this.began >= 1000 * this.sight.glance;
  }
}

export class LineSight {
  constructor(sight) {
    this.sight = sight;
    this.unseen = [...Array(sight.slices).keys()];
    this.glance = new Glance(sight);
  }

  middle(slice, words) {
    return words.top + ((slice + 0.5) * words.height) / this.sight.slices;
  }

  note(words, view) {
    const [top, bottom] = [view.top - this.sight.clipped, view.bottom + this.sight.clipped];
    const unseen = this.unseen.filter((slice) => {
      const middle = this.middle(slice, words);
      return middle < top || middle > bottom;
    });
    if (unseen.length < this.unseen.length) this.glance.begin();
    this.unseen = unseen;
  }

  get isWhole() {
    return !this.unseen.length;
  }

  firstUnseen(words) {
    return this.middle(this.unseen[0], words);
  }
}
