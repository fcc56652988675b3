// The screen on which questions are answered, as gui/study/question_page.py.

import { byId, digitOf, element, plain, shorten, styled } from "./elements.js";
import { counted } from "./interview.js";
import { LineList } from "./lines.js";

export class ScreenView {
  /** `perform` carries out an action of the interview, and then has this view refreshed. */
  constructor({ texts, sight }, perform, writeNote) {
    Object.assign(this, { texts, perform, list: new LineList(byId("lines"), sight) });
    const later = (action) => () => perform(() => action(this.interview) ?? "");
    const [back, forward] = [-1, 1].map((by) => later((interview) => interview.turn(by)));
    this.moves = {
      ArrowUp: () => this.step(-1),
      ArrowDown: () => this.step(1),
      ArrowLeft: back,
      ArrowRight: forward,
      PageUp: () => this.list.page(-1) || back(),
      PageDown: () => this.list.page(1) || forward(),
    };
    this.commands = {
      w: () => this.finish(),
      s: () => this.answer(null),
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
    byId("next").onclick = this.commands.w;
    for (const kind of ["scroll", "resize"]) addEventListener(kind, () => this.noteSeen(), true);
  }

  /** `noun` names the interview's screens, as in "Screen 3 of 40". */
  take(interview, noun) {
    Object.assign(this, { interview, noun, shown: null });
  }

  /** Called when the questions come into view again. */
  enter() {
    this.interview.restartClock();
    this.shown = null;
  }

  /** Says whether the key is one of this view's. */
  press(event) {
    const digit = digitOf(event);
    const command = this.commands[digit === 0 ? "w" : event.key.toLowerCase()];
    if (digit) {
      const { value } = this.interview.scale[digit - 1];
      if (!event.repeat) this.answer(value);
    } else if (command) {
      if (!event.repeat) command();
    } else if (this.moves[event.key] && !event.target.closest("#about")) {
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
    if (question && question !== this.pointed && !this.isTapped) this.list.reveal(line);
    this.pointed = question;
    const current = question ? `${plain(question.title)}. ${question.detail}` : "All answered.";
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
    this.pointed = null;
    this.stopRecording();
    const text = plain(words);
    const [start, stop] = screen.span ?? [];
    const around = [[text.slice(0, start)], [text.slice(start, stop), true], [text.slice(stop)]];
    byId("words").replaceChildren(...styled(screen.span ? around : words));
    byId("words").className = text.length > 90 ? "long" : "";
    byId("steps").replaceChildren(...screen.steps.map((step) => element("li", {}, step)));
    byId("steps").hidden = !screen.steps.length;
    byId("text").className = screen.steps.length ? "with-steps" : "";
    if (isNewText) byId("media").replaceChildren(...media.map((medium) => this.player(medium)));
    byId("prompt").textContent = screen.prompt;
    byId("hint").textContent = screen.hint;
    byId("legend").hidden = !screen.lines.some(({ title }) => title.some(([, marked]) => marked));
    this.rows = screen.lines.map((question) => this.row(question));
    byId("questions").className = screen.lines.some(({ isLong }) => isLong) ? "passages" : "";
    this.list.show(this.rows);
    byId("more-words").hidden = true;
    byId("more-words").hidden = byId("words").scrollHeight <= byId("words").clientHeight + 2;
    byId("words").scrollTop = 0;
    byId("words").querySelector("mark")?.scrollIntoView({ block: "center" });
    byId("steps").scrollTop = byId("steps").scrollHeight;
    const lit = { background: "#0b69b7", color: "#fff" };
    byId("place").animate([lit, lit], 700);
    byId("lines").animate([{ opacity: 0.2 }, {}], 250);
  }

  player({ type, data }) {
    const src = `data:${type};base64,${data}`;
    if (type.startsWith("audio/")) {
      const ariaLabel = "The recording (P plays it)";
      const audio = element("audio", { src, controls: true, ariaLabel });
      const failure = "This browser cannot play the recording. Check your sound, or skip these lines.";
      const tell = () => audio.after(element("strong", { role: "alert" }, failure));
      audio.addEventListener("error", tell, { once: true });
      return audio;
    }
    return element("img", { src, alt: "The text's picture" });
  }

  play() {
    const audio = byId("media").querySelector("audio");
    // Pausing before it has begun rejects the promise, and `player` tells of a real failure.
    if (audio?.paused) audio.play().catch(() => {});
    else audio?.pause();
  }

  stopRecording() {
    const audio = byId("media").querySelector("audio");
    audio?.pause();
    if (audio) audio.currentTime = 0;
  }

  row(question) {
    // The list never scrolls after a tap, or it would move under the finger.
    const pick = (action) => (event) => {
      event.stopPropagation();
      this.isTapped = event.detail > 0;
      this.interview.goTo(question.id);
      action();
      this.refresh();
      this.isTapped = false;
    };
    const choices = this.interview.scale.map(({ value, tone, label }) =>
      element("button", {
        className: tone,
        ariaLabel: `${shorten(plain(question.title), 200)}: ${label}`,
        onclick: pick(() => this.answer(value)),
      }),
    );
    const title = element("div", { className: "title", dir: "auto" }, ...styled(question.title));
    const detail = element("small", { dir: "auto" }, question.detail);
    const words = element("div", { className: "words" }, title, detail);
    const buttons = element("div", { className: "choices" }, ...choices);
    const remarks = element("small", { className: "remarks", dir: "auto" });
    return element("li", { onclick: pick(() => {}) }, words, buttons, remarks);
  }

  fillRow(row, question) {
    const { interview } = this;
    const answer = interview.answerTo(question);
    const note = interview.journal.notes.get(question.id);
    const isCurrent = question === interview.question;
    row.ariaCurrent = String(isCurrent);
    row.querySelector(".remarks").textContent = [
      answer?.value === null && "skipped",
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
    this.list.noteSeen();
    const unseen = this.unseen();
    let act = this.interview.openOn(this.shown).length ? "The rest is wrong; next" : "Next screen";
    if (unseen.length) {
      const isLong = this.shown.lines[unseen[0]].isLong;
      act = isLong ? "Read on" : `Show ${counted(unseen.length, "more line")}`;
    }
    byId("next-act").textContent = act;
  }

  /** The open lines of which some part has not been in view. */
  unseen() {
    const { lines } = this.shown;
    const isOpen = (number) => !this.interview.answerTo(lines[number]);
    return [...lines.keys()].filter((number) => isOpen(number) && !this.list.sights[number].isWhole);
  }

  /** Up and down go through a long line before they leave it. */
  step(by) {
    if (this.list.scrollWithin(this.interview.line, by)) return;
    this.interview.move(by);
    this.pointed = null;
    this.perform(() => "");
  }

  /** Where the line is out of view, or some of it is unread, this shows it instead. */
  answer(value) {
    const { question, line } = this.interview;
    this.noteSeen();
    if (!question || !this.list.sights[line].glance.isOver) return;
    const needsReading = value !== null && !this.interview.hasClass(question);
    if (needsReading && !this.list.sights[line].isWhole) {
      this.list.readOn(line);
    } else if (!this.isTapped && !this.list.isInView(line)) {
      this.list.reveal(line);
      this.list.sights[line].glance.begin();
    } else {
      this.perform(() => this.interview.answer(value));
      return;
    }
    byId("status").textContent = "Not answered yet: look at this first";
    this.noteSeen();
  }

  finish() {
    this.noteSeen();
    if (!this.list.sights.every(({ glance }) => glance.isOver)) return;
    const [first] = this.unseen();
    if (first === undefined) {
      this.perform(() => this.interview.finishScreen());
    } else {
      this.interview.goTo(this.shown.lines[first].id);
      this.pointed = this.interview.question;
      this.list.readOn(first);
      this.perform(() => "");
    }
  }
}
