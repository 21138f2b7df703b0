// The open job: its texts, its audio, and the ways in which it ends. The next job opens in the same page.

import { EditorView } from "./vendor/codemirror.js";
import { Autosave } from "./autosave.js";
import { settle } from "./checks.js";
import { $, $$, ask, say } from "./dom.js";
import { Pane } from "./pane.js";
import { LEAD } from "./player.js";
import { call } from "./server.js";
import { hintsArrived, speller } from "./spelling.js";
import { blanksOf, wordsBefore } from "./words.js";

export class Desk extends EventTarget {
  #busy = false;

  constructor(player, waveform, expander) {
    super();
    Object.assign(this, { player, waveform });
    const listener = EditorView.updateListener.of((update) => {
      if (update.docChanged) {
        this.autosave.changed();
        queueMicrotask(() => player.typed());
      }
      // The transcript shows where the report's words came from.
      if (update.selectionSet && update.view === this.main.view && this.job.makes_report && !player.playing) {
        this.beside.point(this.main.time);
      }
      if (update.docChanged || update.selectionSet || update.focusChanged || hintsArrived(update)) this.dispatchEvent(new Event("moved"));
    });
    const extensions = [listener, expander.extension];
    this.main = new Pane($("#text"), player, extensions);
    this.beside = new Pane($("#transcript"), player, extensions);
    $("#notes").addEventListener("input", () => this.autosave.changed());
    $("#notes").addEventListener("click", ({ target }) => target.dataset.time && this.hear(Number(target.dataset.time)));
  }

  /** The pane that commands act on. */
  get pane() {
    return this.beside.view.hasFocus ? this.beside : this.main;
  }

  open(job) {
    this.autosave?.stop();
    if (job.url !== this.job?.url) {
      this.player.load(job);
      this.waveform.load(job);
      this.settled = new Map();
      for (const form of $$("dialog form")) form.reset();
    }
    this.job = job;
    history.replaceState(null, "", job.url);
    document.title = `${job.title} · Dictaloop`;
    // Both are the server's own templates, with the users' text escaped.
    $("#heading").innerHTML = job.heading;
    $("#notes").innerHTML = job.notes;
    $("#letterhead").textContent = job.letterhead;
    $(".panes").classList.toggle("report", job.makes_report);
    const { text, transcript, blanks } = job.work;
    this.main.open(job.makes_report ? "Report" : "Transcript", text, job.written ?? job.spoken, blanks, speller(`${job.url}spelling`));
    this.beside.open("Transcript as spoken", transcript, job.makes_report ? job.spoken : { times: [], critical: [], marks: [] });
    this.autosave = new Autosave(job, { read: () => this.#work, played: () => this.player.played, reload: () => this.reload() });
    this.main.view.focus();
    this.dispatchEvent(new Event("moved"));
  }

  /** Opens the server's text, unless something is typed here in the meantime. */
  async reload() {
    const { autosave } = this;
    if (autosave.dirty) await autosave.flush();
    const job = await call(`${this.job.url}sheet`).catch((error) => say(error.message));
    if (job && this.autosave === autosave && !autosave.dirty) this.open(job);
  }

  get #work() {
    const fields = Object.fromEntries($$("[data-field]").map((input) => [input.dataset.field, input.value]));
    return { text: this.main.text, transcript: this.beside.text, fields, blanks: blanksOf(this.main.state) };
  }

  hear(time) {
    this.player.play(time - 1, time + 3);
  }

  async submit(next) {
    let answer = await this.#end("submit", { next });
    while (answer?.findings) {
      const show = ({ first, last, time }) => {
        if (first === null) return this.player.play(time - LEAD);
        this.main.selectWords(first, last);
        this.main.hear([this.main.time, this.main.time + 1.5]);
      };
      const how = { reviewing: this.job.queue === "review", memory: this.settled, show, hear: (time) => this.hear(time) };
      const settled = await settle(answer, how);
      answer = settled && (await this.#end("submit", { next, settled }));
    }
  }

  giveBack() {
    this.#end("give-back", {});
  }

  async askClinic() {
    const data = await ask($("#ask"));
    if (data) this.#end("ask", { question: data.get("question"), next: true });
  }

  async handBack() {
    const data = await ask($("#bad-audio"));
    if (data) this.#end("ask", { question: `${data.get("reason")} ${data.get("detail")}`, bad_audio: true, next: true });
  }

  async split() {
    const { state, text } = this.main;
    const { from } = state.selection.main;
    const start = from + text.slice(from).search(/\S|$/);
    const word = Math.max(0, wordsBefore(state, start + 1) - (start < text.length));
    this.main.selectWords(word, word);
    $("#split-words").textContent = text.match(/\S+/g)?.slice(word, word + 8).join(" ") ?? "";
    $("#split-time").value = Math.max(1, this.main.time - LEAD).toFixed(2);
    const data = await ask($("#split"));
    if (data) this.#end("split", { ...Object.fromEntries(data), word, next: true });
  }

  async leaveBlank() {
    const { main, player } = this;
    // With words selected it is their time, and otherwise that of what was just heard.
    const time = main.state.selection.main.empty && player.time ? player.time : main.time;
    player.pause();
    $("#blank form").reset();
    const data = await ask($("#blank"));
    if (data) main.leaveBlank(time, data.get("note"));
  }

  async insertNormal() {
    const { normals } = this.job;
    if (!normals.length) return say("This author has no normals.");
    $("#normals select").replaceChildren(...normals.map(({ name }, at) => new Option(name, at, !at, !at)));
    const data = await ask($("#normals"));
    if (data) this.main.insert(normals[data.get("normal")].text.replaceAll("\r", ""));
  }

  async preview() {
    if (await this.autosave.flush()) open(`${this.job.url}preview`, "_blank", "noopener");
  }

  /** Saves, sends the request that ends the job, and opens whatever comes next. Gives any other answer. */
  async #end(action, body) {
    if (this.#busy) return null;
    // What was typed while the request was under way would belong to no job.
    const block = (event) => (event.preventDefault(), event.stopPropagation());
    addEventListener("keydown", block, { capture: true });
    addEventListener("beforeinput", block, { capture: true });
    this.#busy = true;
    this.player.audio.pause();
    const { autosave } = this;
    try {
      // After a submit whose answer went missing the job is "lost", and the server knows whether to us.
      const saved = await autosave.flush({ always: !autosave.base });
      if (!saved && !(autosave.trouble === "lost" && action === "submit" && !autosave.keptAside)) {
        return say("Your work is not saved yet, so the job stays open.");
      }
      const answer = await call(this.job.url + action, { ...body, version: autosave.base });
      if (answer.next) {
        this.open(answer.next);
        say(answer.message);
      } else if (answer.leave) {
        autosave.stop();
        location.assign(answer.leave);
      } else if (answer.outcome) {
        say(answer.error ?? "Another tab saved a newer text, which is shown now. Look it over, and submit again.");
        await autosave.flush();
      }
      return answer;
    } catch (error) {
      return say(error.message);
    } finally {
      this.#busy = false;
      removeEventListener("keydown", block, { capture: true });
      removeEventListener("beforeinput", block, { capture: true });
    }
  }
}
