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
    this.database = null;
    this.canStore = true;
  }

  async load() {
    try {
      localStorage.setItem(`${this.prefix}`, "");
      localStorage.removeItem(`${this.prefix}`);
    } catch {
      this.canStore = false;
    }
    try {
      const opening = indexedDB.open(DATABASE, 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore(DATABASE, { keyPath: "key" });
      this.database = await requested(opening);
    } catch {
      this.database = null;
    }
  }

  keyOf(participant) {
    return this.prefix + participant.toLowerCase();
  }

  /** The journal as it is stored now, whichever tab wrote it. */
  async open(participant) {
    const key = this.keyOf(participant);
    const copied = parsedEvents(await this.readCopy(key));
    let known = this.read(key);
    const written = parsedEvents(known);
    return new Journal(copied.length > written.length ? copied : written, (events) => {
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

  /** The copy goes first, so that other tabs hear of it when nothing is left. */
  async remove(participant) {
    const key = this.keyOf(participant);
    if (this.database) {
      const removing = this.database.transaction(DATABASE, "readwrite", { durability: "strict" });
      removing.objectStore(DATABASE).delete(key);
      await new Promise((oncomplete, onabort) => Object.assign(removing, { oncomplete, onabort }));
    }
    if (this.read(key) !== null) localStorage.removeItem(key);
  }

  async readCopy(key) {
    try {
      const reading = this.database.transaction(DATABASE).objectStore(DATABASE).get(key);
      return (await requested(reading))?.text;
    } catch {
      return null; // web storage goes on alone
    }
  }

  read(key) {
    try {
      return localStorage.getItem(key);
    } catch {
      return null;
    }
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
