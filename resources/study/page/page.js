// A participant's way through the page, as gui/study/join.py and wizard.py.

import { byId, element } from "./elements.js";
import { Interview, counted, shuffled } from "./interview.js";
import { Journal, JournalStore, OtherTabError } from "./journal.js";
import { ReviewView } from "./review.js";
import { ScreenView } from "./screen.js";

const study = JSON.parse(byId("study").textContent);
const store = new JournalStore(study.storageKey);
const screenView = new ScreenView(study.texts, perform, writeNote);
let interview, practice, review;
let section = "";
let isDownloaded = true;

const NOT_STORED =
  "This browser cannot store your answers, so a reload or a crash would lose them. " +
  "Open the page in another browser or outside private mode, or finish in one go.";

function tell(message) {
  byId("message").textContent = message;
  byId("banner").hidden = !message;
}

function show(name) {
  section = name;
  for (const each of document.querySelectorAll("section")) each.hidden = each.id !== name;
  byId("tools").hidden = !interview || name === "instructions";
  byId("to-review").hidden = byId("save").hidden = Boolean(practice);
  byId("skip-practice").hidden = !practice;
  byId(name).querySelector("[data-focus]")?.focus({ preventScroll: true });
  if (name === "review") review.fill();
  if (name === "questions") screenView.interview.restartClock();
  refresh();
}

function refresh() {
  if (!interview) return;
  const [total, left] = [interview.places.size, interview.left()];
  const minutes = Math.round(interview.secondsLeft() / 60);
  const time = minutes ? `about ${counted(minutes, "minute")}` : "under a minute";
  const progress = `${total - left} of ${total} done${left ? ` · ${time} left` : ""}`;
  byId("progress").textContent = practice ? "Practice: nothing here is recorded" : progress;
  Object.assign(byId("bar"), { max: total, value: total - left });
  if (section === "questions") screenView.refresh();
  if (section === "review") review.refresh();
}

/** Says whether the journal took it. */
function recorded(action) {
  try {
    action();
    return true;
  } catch (error) {
    if (!(error instanceof OtherTabError)) throw error;
    byId("status").textContent = "✗ Not saved";
    tell("These answers were changed in another tab. Go on there, or reload this page.");
    return false;
  }
}

function perform(action) {
  recorded(() => {
    const done = action();
    if (!done) return;
    tell(interview.journal.isStored || !store.canStore ? "" : NOT_STORED);
    if (practice) return;
    isDownloaded = false;
    const state = interview.journal.isStored ? "✓ Saved" : "Not stored in this browser";
    byId("status").textContent = `${state} · ${done}`;
    if (interview.takeBreakReminder()) tell(study.breakReminder);
  });
  if (practice?.takeEnding()) endPractice();
  else if (interview.takeEnding()) show("review");
  else refresh();
}

function join(given, replies) {
  const participant = given.normalize("NFC").trim().split(/\s+/).join(" ");
  if (!participant) {
    tell("Please enter an id. Any name or code will do.");
    return;
  }
  const journal = store.open(participant.toLowerCase());
  const facts = {
    participant: journal.facts.participant ?? participant,
    questionnaire: { ...journal.facts.questionnaire, ...replies },
  };
  if (!recorded(() => journal.record({ event: "facts", facts }))) return;
  const screens = shuffled(study.screens, study.texts, participant.toLowerCase());
  interview = new Interview(screens, study.scale, journal, study.pace);
  review = new ReviewView(interview, perform, () => show("questions"));
  tell(journal.isStored ? "" : NOT_STORED);
  if (journal.answers.size) {
    byId("status").textContent = "✓ Your earlier answers are here";
    begin();
  } else {
    show("instructions");
  }
}

function begin() {
  screenView.take(interview, "Screen");
  show(interview.left() ? "questions" : "review");
}

function startPractice() {
  practice = new Interview(study.practice, study.scale, new Journal(), study.pace);
  screenView.take(practice, "Practice");
  show("questions");
}

function endPractice() {
  practice = null;
  tell(study.practiceOver);
  begin();
}

function writeNote() {
  const { noted, journal } = screenView.interview;
  byId("note-title").textContent = `Your note on “${noted.title.join("")}”`;
  byId("note-text").value = journal.notes.get(noted.id) ?? "";
  byId("note-dialog").showModal();
}

/** Fills in the blank results file that the page brings along, as `results_of` does. */
function results() {
  const { answers, notes, facts } = interview.journal;
  const filled = structuredClone(study.blankResults);
  filled.participant = facts.participant;
  Object.assign(filled.questionnaire, facts.questionnaire);
  filled.texts
    .flatMap((text) => text.replies)
    .forEach((reply, number) => {
      const id = study.replyIds[number];
      reply.note = notes.get(id) ?? "";
      if (!answers.has(id)) return;
      const { value, bulk, seconds } = answers.get(id);
      Object.assign(reply, { verdict: value, skipped: value === null, bulk, seconds });
    });
  return filled;
}

/** Half of a surrogate pair, as a cut-off emoji leaves, would make the file unreadable. */
function resultsText() {
  const whole = (text) => new TextDecoder().decode(new TextEncoder().encode(text));
  return JSON.stringify(results(), (_, v) => (typeof v === "string" ? whole(v) : v), 2);
}

function download() {
  const who = interview.journal.facts.participant.toLowerCase().replace(/[^\p{L}\p{N}_-]+/gu, "-");
  const name = `${study.resultsStem}-${who}.aafresults`;
  const file = new Blob([resultsText()], { type: "application/octet-stream" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
  isDownloaded = true;
  return name;
}

function saveSoFar() {
  tell(`Your answers so far are in your downloads, as ${download()}.`);
}

function finish() {
  const left = interview.left();
  byId("file-name").textContent = download();
  byId("left-open").textContent = left ? `It leaves ${counted(left, "question")} open.` : "";
  tell("");
  show("finish");
}

function showHelp() {
  byId("help-dialog").showModal();
  byId("help-text").focus();
}

function pressWithControl(event) {
  const active = screenView.interview;
  const undo = () => perform(() => active.undo());
  const redo = () => perform(() => active.redo());
  const actions = section === "finish" ? {} : { z: event.shiftKey ? redo : undo, y: redo };
  if (!practice) Object.assign(actions, { r: () => show("review"), s: saveSoFar });
  const action = actions[event.key.toLowerCase()];
  if (action && !event.repeat) action();
  return Boolean(action);
}

/** Says whether the key is one of ours. */
function press(event) {
  if (!screenView.interview || document.querySelector("dialog[open]") || event.altKey) return false;
  if (event.ctrlKey || event.metaKey) return pressWithControl(event);
  if (event.key === "F1") showHelp();
  else if (event.key === "Escape" && practice) endPractice();
  else if (section === "questions") return screenView.press(event);
  else return section === "review" && review.press(event);
  return true;
}

function questionnaireLine({ question, choices }) {
  const options = ["", ...choices].map((value) => new Option(value || "(no reply)", value));
  const input = choices.length ? element("select", {}, ...options) : element("input", {});
  return element("label", {}, question, input);
}

function submitDetails(event) {
  event.preventDefault();
  const replies = [...byId("questionnaire").querySelectorAll("input, select")]
    .map((input, number) => [study.questionnaire[number].question, input.value.trim()])
    .filter(([, reply]) => reply);
  join(byId("participant").value, Object.fromEntries(replies));
}

function offerToResume() {
  const offers = store.journals().map(({ facts, answers }) => {
    const text = `Continue as ${facts.participant} (${counted(answers.size, "answer")})`;
    const onclick = () => join(facts.participant, {});
    return element("button", { className: "primary", onclick }, text);
  });
  byId("resume").append(...offers);
  byId("resume").hidden = !offers.length;
  byId("agree").classList.toggle("primary", !offers.length);
  offers[0]?.focus();
}

const clicks = {
  agree: () => show("details"),
  decline: () => show("declined"),
  reconsider: () => show("welcome"),
  "details-back": () => show("welcome"),
  start: startPractice,
  "skip-practice": endPractice,
  "to-review": () => show("review"),
  "to-questions": () => show("questions"),
  "finish-back": () => show("review"),
  "finish-study": finish,
  "download-again": download,
  save: saveSoFar,
  help: showHelp,
  "help-close": () => byId("help-dialog").close(),
  "note-cancel": () => byId("note-dialog").close(),
  dismiss: () => tell(""),
};
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
byId("details-form").onsubmit = submitDetails;
byId("note-form").onsubmit = (event) => {
  event.preventDefault();
  byId("note-dialog").close();
  perform(() => screenView.interview.note(byId("note-text").value));
};
byId("help-dialog").onclose = () => screenView.interview.restartClock();
byId("questionnaire").append(...study.questionnaire.map(questionnaireLine));
byId("voluntary").hidden = !study.questionnaire.length;
addEventListener("keydown", (event) => {
  // A held Enter would click through the consent, the instructions and Finish.
  if ((event.repeat && event.key === "Enter") || press(event)) event.preventDefault();
});
addEventListener("beforeunload", (event) => {
  if (interview && !interview.journal.isStored && !isDownloaded) event.preventDefault();
});
store.load().then(() => {
  byId("no-script").hidden = true;
  if (!store.canStore) tell(NOT_STORED);
  show("welcome");
  offerToResume();
});
