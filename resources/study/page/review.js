// The list of all answers, in which any can be changed, as gui/study/review_page.py.

import { byId, digitOf, element, styled } from "./elements.js";
import { Glance } from "./sight.js";

export class ReviewView {
  constructor(interview, sight, perform, back) {
    Object.assign(this, { interview, perform, back, buttons: new Map() });
    this.glance = new Glance(sight);
    byId("only-open").onchange = () => this.fill();
  }

  fill() {
    const { interview } = this;
    const isListed = (question) => !byId("only-open").checked || !interview.hasClass(question);
    this.glance.begin();
    this.buttons.clear();
    const parts = [];
    let text = null;
    for (const screen of interview.screens) {
      const questions = screen.lines.filter(isListed);
      if (!questions.length) continue;
      if (screen.text !== text) parts.push(element("h2", { dir: "auto" }, screen.excerpt));
      text = screen.text;
      parts.push(element("p", {}, screen.topic), ...questions.map((each) => this.button(each)));
    }
    byId("answers").replaceChildren(...parts);
    if (!parts.length) byId("answers").append("Every question has an answer.");
    this.refresh();
    this.select(this.buttons.get(interview.noted) ?? this.buttons.values().next().value);
  }

  button(question) {
    const title = element("span", { dir: "auto" }, ...styled(question.title));
    const className = question.isLong ? "long" : "";
    const button = element("button", { tabIndex: -1, className }, title, element("em", {}));
    button.onclick = () => this.showScreenOf(question);
    this.buttons.set(question, button);
    return button;
  }

  showScreenOf(question) {
    this.interview.goTo(question.id);
    this.back();
  }

  select(button) {
    if (!button) return;
    if (this.selected) this.selected.tabIndex = -1;
    this.selected = button;
    button.tabIndex = 0;
    button.focus();
  }

  isSelectedInView() {
    const list = byId("answers").getBoundingClientRect();
    const { top, bottom, height } = this.selected.getBoundingClientRect();
    const visible = Math.min(bottom, list.bottom, innerHeight) - Math.max(top, list.top, 0);
    return visible > Math.min(height, list.height) / 2;
  }

  /** Nothing gets a class unseen: a long candidate without one is read on its screen. */
  choose(question, value) {
    if (!this.glance.isOver) return;
    if (!this.isSelectedInView()) {
      this.selected.scrollIntoView({ block: question.isLong ? "start" : "center" });
      this.glance.begin();
    } else if (question.isLong && !this.interview.hasClass(question)) {
      this.showScreenOf(question);
    } else {
      this.interview.goTo(question.id);
      this.perform(() => this.interview.answer(value));
    }
  }

  refresh() {
    const { interview } = this;
    for (const [question, button] of this.buttons) {
      const answer = interview.answerTo(question);
      const choice = interview.scale.find(({ value }) => value === answer?.value);
      const note = interview.journal.notes.get(question.id);
      const label = choice ? `${choice.mark} ${choice.label}` : interview.label(answer);
      button.lastChild.textContent = note ? `${label} (note: ${note})` : label;
      button.lastChild.className = choice?.tone ?? "";
    }
    const answers = [...interview.journal.answers.values()];
    const skipped = answers.filter(({ value }) => value === null).length;
    byId("counts").textContent =
      `${answers.length - skipped} answered, ${skipped} skipped, ${interview.left()} not answered.`;
  }

  /** Says whether the key is one of this view's. */
  press(event) {
    const listed = [...this.buttons];
    const at = listed.findIndex(([, button]) => button === this.selected);
    const digit = digitOf(event);
    const places = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: listed.length - 1 };
    if (digit && at >= 0) {
      if (!event.repeat) this.choose(listed[at][0], this.interview.scale[digit - 1].value);
    } else if (event.key in places) {
      this.select(listed[places[event.key]]?.[1]);
    } else if (event.key === "Escape") {
      this.back();
    } else {
      return false;
    }
    return true;
  }
}
