// The screen on which questions are answered, as gui/study/question_page.py.

import { byId, digitOf, element, marked } from "./elements.js";
import { counted } from "./interview.js";

const CLIPPED = 6; // pixels of a line that may be out of view

export class ScreenView {
  /** `perform` carries out an action of the interview, and then has this view refreshed. */
  constructor(texts, perform, writeNote) {
    Object.assign(this, { texts, perform });
    const later = (action) => () => perform(() => action(this.interview) ?? "");
    this.moves = {
      ArrowUp: later((interview) => interview.move(-1)),
      ArrowDown: later((interview) => interview.move(1)),
      ArrowLeft: later((interview) => interview.turn(-1)),
      ArrowRight: later((interview) => interview.turn(1)),
    };
    Object.assign(this.moves, { PageUp: this.moves.ArrowLeft, PageDown: this.moves.ArrowRight });
    this.commands = {
      w: () => this.finish(),
      s: later((interview) => interview.answer(null)),
      n: writeNote,
      p: () => this.play(),
      backspace: later((interview) => interview.undo()),
    };
    byId("back").onclick = this.moves.ArrowLeft;
    byId("forward").onclick = this.moves.ArrowRight;
    byId("undo").onclick = this.commands.backspace;
    byId("redo").onclick = later((interview) => interview.redo());
    byId("note").onclick = writeNote;
    byId("skip").onclick = this.commands.s;
    // The second half of a double click would land on the next screen.
    byId("next").onclick = (event) => event.detail < 2 && this.finish();
    for (const kind of ["scroll", "resize"]) addEventListener(kind, () => this.noteSeen(), true);
  }

  /** `noun` names the interview's screens, as in "Screen 3 of 40". */
  take(interview, noun) {
    Object.assign(this, { interview, noun, shown: null });
  }

  /** Says whether the key is one of this view's. */
  press(event) {
    const digit = digitOf(event);
    const command = this.commands[digit === 0 ? "w" : event.key.toLowerCase()];
    if (digit) {
      const { value } = this.interview.scale[digit - 1];
      if (!event.repeat) this.perform(() => this.interview.answer(value));
    } else if (command) {
      if (!event.repeat) command();
    } else if (this.moves[event.key]) {
      this.moves[event.key]();
    } else {
      return false;
    }
    return true;
  }

  refresh() {
    const { screen, journal, screenNumber, screens, question, line } = this.interview;
    if (screen !== this.shown) this.begin(screen);
    screen.lines.forEach((each, number) => this.fillRow(this.rows[number], each));
    const possible = {
      back: screenNumber > 0,
      forward: screenNumber + 1 < screens.length,
      undo: journal.done.length > 0,
      redo: journal.undone.length > 0,
      skip: Boolean(question),
    };
    for (const [id, is] of Object.entries(possible)) byId(id).disabled = !is;
    this.rows[line]?.scrollIntoView({ block: "nearest" });
    const current = question ? `${question.title.join("")}. ${question.detail}` : "All answered.";
    byId("spoken").textContent = `${byId("place").textContent}. ${screen.prompt} ${current}`;
    this.noteSeen();
  }

  begin(screen) {
    const { screenNumber, screens } = this.interview;
    const { words, media } = this.texts[screen.text];
    const isNewText = screen.text !== this.shown?.text;
    const place = `${this.noun} ${screenNumber + 1} of ${screens.length}`;
    byId("place").textContent = isNewText && this.shown ? `${place} · new text` : place;
    this.shown = screen;
    this.seen = new Set();
    const [start, stop] = screen.span ?? [words.length, words.length];
    const pieces = [words.slice(0, start), words.slice(start, stop), words.slice(stop)];
    byId("words").replaceChildren(...marked(screen.span ? pieces : [words]));
    byId("words").className = words.length > 90 ? "long" : "";
    byId("steps").replaceChildren(...screen.steps.map((step) => element("li", {}, step)));
    byId("steps").hidden = !screen.steps.length;
    if (isNewText) byId("media").replaceChildren(...media.map((medium) => this.player(medium)));
    byId("prompt").textContent = screen.prompt;
    byId("hint").textContent = screen.hint;
    this.rows = screen.lines.map((question) => this.row(question));
    byId("lines").replaceChildren(...this.rows);
    byId("lines").scrollTop = byId("text").scrollTop = 0;
    const focus = byId("steps").lastChild ?? byId("words").querySelector("mark");
    focus?.scrollIntoView({ block: "center" });
    const lit = { background: "#0b69b7", color: "#fff" };
    byId("place").animate([lit, lit], 700);
    byId("lines").animate([{ opacity: 0.2 }, {}], 250);
  }

  player({ type, data }) {
    const src = `data:${type};base64,${data}`;
    if (type.startsWith("audio/")) {
      return element("audio", { src, controls: true, ariaLabel: "The recording (P plays it)" });
    }
    return element("img", { src, alt: "The text's picture" });
  }

  play() {
    const audio = byId("media").querySelector("audio");
    if (audio?.paused) audio.play();
    else audio?.pause();
  }

  row(question) {
    const pick = (action) => (event) => {
      event.stopPropagation();
      this.interview.goTo(question.id);
      this.perform(action);
    };
    const choices = this.interview.scale.map(({ value, tone, label }) =>
      element("button", {
        className: tone,
        ariaLabel: `${question.title.join("")}: ${label}`,
        onclick: pick(() => this.interview.answer(value)),
      }),
    );
    const title = element("strong", { dir: "auto" }, ...marked(question.title));
    const words = element("div", { className: "words" }, title, element("small", { dir: "auto" }));
    const buttons = element("div", { className: "choices" }, ...choices);
    return element("li", { onclick: pick(() => "") }, words, buttons);
  }

  fillRow(row, question) {
    const { interview } = this;
    const answer = interview.answerTo(question);
    const note = interview.journal.notes.get(question.id);
    const isCurrent = question === interview.question;
    row.ariaCurrent = String(isCurrent);
    row.querySelector("small").textContent = [
      [question.detail, answer?.value === null ? "skipped" : ""].filter(Boolean).join(" · "),
      answer && question.remarks?.[answer.value],
      note && `Your note: ${note}`,
    ]
      .filter(Boolean)
      .join("\n");
    row.querySelectorAll("button").forEach((button, position) => {
      const { value, label, mark } = interview.scale[position];
      const isChosen = answer?.value === value;
      const sign = isChosen ? element("span", {}, mark) : element("kbd", {}, `${position + 1}`);
      button.replaceChildren(sign, ` ${label}`);
      button.ariaPressed = String(isChosen);
      button.tabIndex = isCurrent ? 0 : -1;
    });
  }

  noteSeen() {
    if (!this.shown || byId("questions").hidden) return;
    const list = byId("lines").getBoundingClientRect();
    const [top, bottom] = [Math.max(list.top, 0), Math.min(list.bottom, innerHeight)];
    this.rows.forEach((row, number) => {
      const place = row.getBoundingClientRect();
      const visible = Math.min(place.bottom, bottom) - Math.max(place.top, top);
      const needed = Math.min(place.height, list.height, innerHeight) - CLIPPED;
      if (visible >= needed) this.seen.add(number);
    });
    const unseen = this.unseen().length;
    let act = this.interview.openOn(this.shown).length ? "The rest is wrong; next" : "Next screen";
    if (unseen) act = `Show ${counted(unseen, "more line")}`;
    byId("next-act").textContent = act;
  }

  /** The open lines that have not been in view. */
  unseen() {
    const { lines } = this.shown;
    const isOpen = (number) => !this.interview.answerTo(lines[number]);
    return [...lines.keys()].filter((number) => isOpen(number) && !this.seen.has(number));
  }

  finish() {
    const [first] = this.unseen();
    if (first === undefined) {
      this.perform(() => this.interview.finishScreen());
    } else {
      this.interview.goTo(this.shown.lines[first].id);
      this.rows[first].scrollIntoView({ block: "start" });
      this.perform(() => "");
    }
  }
}
