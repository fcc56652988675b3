// A participant's answers as a list of events, as in study/journal.py, kept in the browser.
//
// Web storage takes an event at once, but browsers write it to disk only seconds later. So each
// event also goes to IndexedDB, which survives a crash, and the longer of the two lists counts.

const DATABASE = "aaf-journals";
const DATABASE_PATIENCE = 1500; // ms; some browsers never answer a page that is a local file

export class OtherTabError extends Error {}

export class Journal {
  /** `keep` stores the events, and says whether it could. */
  constructor(events = [], keep = () => true) {
    this.events = [];
    this.keep = keep;
    this.isStored = true;
    this.answers = new Map();
    this.notes = new Map();
    this.facts = {};
    this.done = [];
    this.undone = [];
    this.last = null;
    events.forEach((event) => this.apply(event));
  }

  record(event) {
    this.isStored = this.keep([...this.events, event]);
    this.apply(event);
  }

  apply(event) {
    this.events.push(event);
    if (event.event === "answer") {
      this.undone = [];
      this.give(event);
    } else if (event.event === "undo") {
      const { given, before } = this.done.pop();
      given.questions.forEach((id) => this.answers.delete(id));
      before.forEach(([id, answer]) => this.answers.set(id, answer));
      this.undone.push(given);
      this.last = given.questions[0];
    } else if (event.event === "redo") {
      this.give(this.undone.pop());
    } else if (event.event === "note") {
      this.notes.set(event.questions[0], event.note);
    } else if (event.event === "facts") {
      Object.assign(this.facts, event.facts);
    }
  }

  give(event) {
    const answered = event.questions.filter((id) => this.answers.has(id));
    this.done.push({ given: event, before: answered.map((id) => [id, this.answers.get(id)]) });
    event.questions.forEach((id) => this.answers.set(id, event.answer));
    this.last = event.questions[0];
  }
}

function parsedEvents(text) {
  try {
    const { version, events } = JSON.parse(text);
    return version === 1 ? new Journal(events).events : [];
  } catch {
    return []; // damaged, so the other copy counts
  }
}

function requested(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    setTimeout(reject, DATABASE_PATIENCE);
  });
}

/** The journals of one study in this browser, by participant. */
export class JournalStore {
  constructor(study) {
    this.prefix = `aaf-journal/${study}/`;
    this.found = new Map();
    this.database = null;
    this.canStore = true;
  }

  async load() {
    try {
      localStorage.setItem(`${this.prefix}`, "");
      localStorage.removeItem(`${this.prefix}`);
      Object.keys(localStorage).forEach((key) => this.offer(key, localStorage.getItem(key)));
    } catch {
      this.canStore = false;
    }
    try {
      const opening = indexedDB.open(DATABASE, 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore(DATABASE, { keyPath: "key" });
      this.database = await requested(opening);
      const copies = this.database.transaction(DATABASE).objectStore(DATABASE).getAll();
      (await requested(copies)).forEach(({ key, text }) => this.offer(key, text));
    } catch {
      this.database = null;
    }
  }

  offer(key, text) {
    const events = key.startsWith(this.prefix) ? parsedEvents(text) : [];
    if (events.length > (this.found.get(key)?.length ?? 0)) this.found.set(key, events);
  }

  journals() {
    return [...this.found.values()].map((events) => new Journal(events));
  }

  open(participant) {
    const key = this.prefix + participant;
    let known = this.read(key);
    this.offer(key, known);
    return new Journal(this.found.get(key), (events) => {
      const stored = this.read(key);
      if (stored !== null && stored !== known) throw new OtherTabError();
      const text = JSON.stringify({ format: "aaf-page-journal", version: 1, events });
      this.copy(key, text);
      try {
        localStorage.setItem(key, text);
      } catch {
        return false;
      }
      known = text;
      return true;
    });
  }

  read(key) {
    return this.canStore ? localStorage.getItem(key) : null;
  }

  copy(key, text) {
    try {
      const writing = this.database?.transaction(DATABASE, "readwrite", { durability: "strict" });
      writing?.objectStore(DATABASE).put({ key, text });
    } catch {
      this.database = null; // the browser has closed it, and web storage goes on alone
    }
  }
}
