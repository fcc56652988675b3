// What each key does. It mirrors study/interview.py, and one test holds both to the same results.

import { plain, shorten } from "./elements.js";

/** As `lot` in study/questions.py. */
function lot(seed, name) {
  let number = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(`${seed}\n${name}`)) {
    number = Math.imul(number ^ byte, 0x01000193);
  }
  number = Math.imul(number ^ (number >>> 16), 0x85ebca6b);
  number = Math.imul(number ^ (number >>> 13), 0xc2b2ae35);
  return (number ^ (number >>> 16)) >>> 0;
}

function byLot(items, seed, nameOf) {
  const lots = new Map(items.map((item) => [item, lot(seed, nameOf(item))]));
  return [...items].sort((a, b) => lots.get(a) - lots.get(b));
}

export function shuffled(screens, texts, seed) {
  return byLot(screens, seed, (screen) => texts[screen.text].about).map((screen) => ({
    ...screen,
    lines: byLot(screen.lines, seed, (line) => line.id),
  }));
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export class Interview {
  constructor(screens, scale, journal, pace) {
    Object.assign(this, { screens, scale, journal, pace });
    this.places = new Map(
      screens.flatMap((screen, number) => screen.lines.map(({ id }, line) => [id, [number, line]])),
    );
    this.ended = false;
    this.worked = 0;
    this.restartClock();
    const [last] = this.places.get(journal.last) ?? [0];
    this.show(this.openScreenFrom(last) ?? 0);
  }

  get screen() {
    return this.screens[this.screenNumber];
  }

  /** The line that the next key answers; none once every line has an answer. */
  get question() {
    return this.screen.lines[this.line];
  }

  /** The line that a note goes to: the one just answered, or else the current one. */
  get noted() {
    return this.justAnswered ?? this.question ?? this.screen.lines.at(-1);
  }

  answerTo(question) {
    return this.journal.answers.get(question.id);
  }

  hasClass(question) {
    return (this.answerTo(question)?.value ?? null) !== null;
  }

  label(answer) {
    if (!answer) return "not answered";
    return this.scale.find((choice) => choice.value === answer.value)?.label ?? "skipped";
  }

  openOn(screen) {
    return screen.lines.filter((question) => !this.answerTo(question));
  }

  left() {
    return this.screens.reduce((sum, screen) => sum + this.openOn(screen).length, 0);
  }

  secondsLeft() {
    const { perScreen, perQuestion, away, prior } = this.pace;
    const assumed = (lines) =>
      lines.reduce((sum, line) => sum + perQuestion + line.reading, lines.length ? perScreen : 0);
    let [left, done, taken] = [0, prior, prior];
    for (const screen of this.screens) {
      left += assumed(this.openOn(screen));
      done += assumed(screen.lines.filter((question) => this.answerTo(question)));
    }
    this.journal.answers.forEach((answer) => (taken += Math.min(answer.seconds, away)));
    return (left * taken) / done;
  }

  goTo(id) {
    [this.screenNumber, this.line] = this.places.get(id);
    this.justAnswered = null;
  }

  move(lines) {
    this.justAnswered = null;
    this.line = Math.min(Math.max(this.line + lines, 0), this.screen.lines.length - 1);
  }

  turn(screens) {
    if (this.screens[this.screenNumber + screens]) this.show(this.screenNumber + screens);
  }

  show(number) {
    const screen = this.screens[number];
    this.goTo((this.openOn(screen)[0] ?? screen.lines[0]).id);
  }

  openScreenFrom(first) {
    const numbers = this.screens.map((_, step) => (first + step) % this.screens.length);
    return numbers.find((number) => this.openOn(this.screens[number]).length);
  }

  toOpenLine() {
    const open = this.openOn(this.screen).map(({ id }) => this.places.get(id)[1]);
    this.line = open.find((line) => line >= this.line) ?? open[0] ?? this.screen.lines.length;
  }

  answer(value) {
    if (!this.question) return "";
    const correcting = !this.openOn(this.screen).length;
    const done = this.record([this.question], value, false);
    this.justAnswered = this.question;
    if (correcting) this.line += 1;
    else this.toOpenLine();
    return done;
  }

  finishScreen() {
    const rest = this.openOn(this.screen);
    const done = rest.length ? this.record(rest, this.scale.at(-1).value, true) : "";
    const following = this.openScreenFrom(this.screenNumber);
    if (rest.some((question) => question.holdsScreen)) {
      this.toOpenLine();
    } else if (following === undefined) {
      this.toOpenLine();
      this.ended = true;
    } else {
      this.show(following);
    }
    return done;
  }

  record(questions, value, bulk) {
    const seconds = (performance.now() - this.since) / 1000;
    const answer = { value, seconds: Number((seconds / questions.length).toFixed(3)), bulk };
    const event = { event: "answer", questions: questions.map(({ id }) => id), answer };
    this.journal.record(event);
    this.restartClock();
    this.worked = seconds < this.pace.away ? this.worked + seconds : 0;
    return this.describe(event);
  }

  note(text) {
    this.journal.record({ event: "note", questions: [this.noted.id], note: text.trim() });
    return `note on “${shorten(plain(this.noted.title), 30)}”`;
  }

  undo() {
    const event = this.journal.done.at(-1)?.given;
    if (!event) return "";
    this.journal.record({ event: "undo" });
    this.goTo(event.questions[0]);
    this.restartClock();
    return `undid ${this.describe(event)}`;
  }

  redo() {
    const event = this.journal.undone.at(-1);
    if (!event) return "";
    this.journal.record({ event: "redo" });
    this.goTo(event.questions[0]);
    this.toOpenLine();
    this.restartClock();
    return `redid ${this.describe(event)}`;
  }

  describe({ questions, answer }) {
    const [number, line] = this.places.get(questions[0]);
    const title = `“${shorten(plain(this.screens[number].lines[line].title), 30)}”`;
    const what = questions.length === 1 ? title : counted(questions.length, "answer");
    return `${what}: ${this.label(answer)}`;
  }

  restartClock() {
    this.since = performance.now();
  }

  takeEnding() {
    const ended = this.ended;
    this.ended = false;
    return ended;
  }

  takeBreakReminder() {
    const due = this.worked >= this.pace.breakAfter;
    if (due) this.worked = 0;
    return due;
  }
}
