// A participant's way through the page, as gui/study/join.py and wizard.py.

import { byId, element, plain, shorten } from "./elements.js";
import { Interview, counted, shuffled } from "./interview.js";
import { Journal, JournalStore, OtherTabError } from "./journal.js";
import { ReviewView } from "./review.js";
import { ScreenView } from "./screen.js";

const study = JSON.parse(byId("study").textContent);
const store = new JournalStore(study.storageKey);
const screenView = new ScreenView(study, perform, writeNote);
let interview, practice, review;
let section = "";
let downloadedEvents = 0;
let lastClick = null;

const FINGER = 24; // pixels between the two halves of a double tap
const REPEATABLE = "#back, #forward, #undo, #redo, input, select";
const REMOVED = "#removed";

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
  byId("tools").hidden = !["questions", "review", "finish"].includes(name);
  byId("to-review").hidden = byId("save").hidden = Boolean(practice);
  byId("skip-practice").hidden = !practice;
  scrollTo(0, 0);
  byId(name).querySelector("[data-focus]")?.focus({ preventScroll: true });
  if (name === "review") review.fill();
  if (name === "questions") screenView.enter();
  else screenView.stopRecording();
  refresh();
}

/** The answer that changes nothing has the focus. */
function ask(title, text, [noText, no], [yesText, yes]) {
  byId("confirm-title").textContent = title;
  byId("confirm-text").textContent = text;
  Object.assign(byId("confirm-no"), { textContent: noText, onclick: no });
  Object.assign(byId("confirm-yes"), { textContent: yesText, onclick: yes });
  show("confirm");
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
    if (interview) catchUp();
    return false;
  }
}

/** Takes over what another tab has stored meanwhile. */
async function catchUp() {
  const stored = await store.open(interview.journal.facts.participant);
  if (stored.events.length <= interview.journal.events.length) return;
  sitDown(stored);
  tell("You went on in another tab. This one now has those answers too.");
  if (practice || !screenView.interview) return;
  screenView.take(interview, "Screen");
  show(section === "finish" ? "review" : section);
}

function perform(action) {
  const { screen } = screenView.interview;
  recorded(() => {
    const done = action();
    // A message that came or went with a tap would move the list under the finger.
    if (screenView.interview.screen !== screen) {
      tell(interview.takeBreakReminder() ? study.breakReminder : "");
    }
    if (!done || practice) return;
    const { isStored } = interview.journal;
    if (!isStored && store.canStore) tell(NOT_STORED);
    byId("status").textContent = `${isStored ? "✓ Noted" : "Not stored in this browser"} · ${done}`;
  });
  if (practice?.takeEnding()) endPractice();
  else if (interview.takeEnding()) show("review");
  else refresh();
}

async function identify(given, replies) {
  const participant = given.normalize("NFC").trim().split(/\s+/).join(" ");
  if (!participant) {
    tell("Please enter an id. Any name or code will do.");
    return;
  }
  const go = async () => join(await store.open(participant), participant, replies);
  if (!(await store.open(participant)).events.length) return go();
  tell("");
  ask(
    "Have you been here before?",
    `Someone has already used the id “${participant}” for this study in this browser.`,
    ["That was not me: choose another id", () => show("details")],
    ["That was me: continue", go],
  );
}

function join(journal, participant, replies) {
  const facts = {
    participant: journal.facts.participant ?? participant,
    questionnaire: { ...journal.facts.questionnaire, ...replies },
  };
  if (interview || !recorded(() => journal.record({ event: "facts", facts }))) return;
  sitDown(journal);
  tell(journal.isStored ? "" : NOT_STORED);
  if (journal.answers.size) {
    byId("status").textContent = "✓ Your earlier answers are here";
    begin();
  } else {
    show("instructions");
  }
}

function sitDown(journal) {
  const screens = shuffled(study.screens, study.texts, journal.facts.participant.toLowerCase());
  interview = new Interview(screens, study.scale, journal, study.pace);
  review = new ReviewView(interview, study.sight, perform, () => show("questions"));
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
  byId("note-title").textContent = `Your note on “${shorten(plain(noted.title), 80)}”`;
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

/** What is handed in is what is stored, whichever tab stored it. */
async function download() {
  await catchUp();
  const who = interview.journal.facts.participant.toLowerCase().replace(/[^\p{L}\p{N}_-]+/gu, "-");
  const name = `${study.resultsStem}-${who}.aafresults`;
  const file = new Blob([resultsText()], { type: "application/octet-stream" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
  downloadedEvents = interview.journal.events.length;
  return name;
}

async function saveSoFar() {
  tell(`Your answers so far are in your downloads, as ${await download()}.`);
}

async function finish() {
  if (!review.glance.isOver) return;
  await catchUp();
  if (interview.screens.some(({ lines }) => lines.some((line) => interview.hasClass(line)))) {
    return handIn();
  }
  ask(
    "Finish without any answer?",
    "You have not answered a question yet, so your results would be empty.",
    ["Back to the questions", () => show("questions")],
    ["Finish anyway", handIn],
  );
}

async function handIn() {
  byId("file-name").textContent = await download();
  const left = interview.left();
  byId("left-open").textContent = left ? `It leaves ${counted(left, "question")} open.` : "";
  tell("");
  show("finish");
}

function offerRemoval() {
  ask(
    "Remove your answers from this browser?",
    `You cannot continue afterwards. First check that ${byId("file-name").textContent} is in ` +
      "your downloads: it will be the only copy. Delete it too once you have sent it.",
    ["Keep them", () => show("finish")],
    ["Remove them", () => store.remove(interview.journal.facts.participant).then(startAfresh)],
  );
}

/** Reloading leaves nothing of the last person in the page. */
function startAfresh() {
  interview = null;
  location.hash = REMOVED;
  location.reload();
}

function showHelp() {
  byId("help-dialog").showModal();
  byId("help-text").focus();
}

function pressWithControl(event) {
  const active = screenView.interview;
  const undo = () => perform(() => active.undo());
  const redo = () => perform(() => active.redo());
  const isAnswering = section === "questions" || section === "review";
  const actions = isAnswering ? { z: event.shiftKey ? redo : undo, y: redo } : {};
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
  identify(byId("participant").value, Object.fromEntries(replies));
}

/** The second half of a double tap would land on whatever has come under the finger. */
function dropSecondTap(event) {
  if (!event.detail || event.target.closest(REPEATABLE)) return; // a key's click has no detail
  const { clientX: x, clientY: y, timeStamp: time } = event;
  const isSecond =
    lastClick &&
    time - lastClick.time < 1000 * study.sight.glance &&
    Math.hypot(x - lastClick.x, y - lastClick.y) < FINGER;
  if (isSecond) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { x, y, time };
  }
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
  remove: offerRemoval,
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
addEventListener("click", dropSecondTap, true);
addEventListener("storage", ({ key, newValue }) => {
  if (!interview || key !== store.keyOf(interview.journal.facts.participant)) return;
  if (newValue === null) startAfresh();
  else catchUp();
});
// A private window stores like any other, and wipes it on closing. No page can tell which it is in.
addEventListener("beforeunload", (event) => {
  const { answers, events } = interview?.journal ?? {};
  if (answers?.size && events.length > downloadedEvents) event.preventDefault();
});
store.load().then(() => {
  byId("no-script").hidden = true;
  if (location.hash === REMOVED) {
    history.replaceState(null, "", "#");
    tell("The answers have been removed from this browser.");
  }
  if (!store.canStore) tell(NOT_STORED);
  show("welcome");
});
