// One text on the page, tied to the audio.

import { EditorState, EditorView, history, historyKeymap, keymap, placeholder, search, searchKeymap, standardKeymap } from "./vendor/codemirror.js";
import { decorations, setHeard } from "./decorations.js";
import { $ } from "./dom.js";
import { alternatives, openMarks } from "./marks.js";
import { LEAD } from "./player.js";
import { BLANK, OWN_STEP, blankMark, firstField, layerOver, marked, timeAt, wordAt } from "./words.js";

// So much is played on each side of a doubtful word, in seconds, since a word alone is hard to judge.
const [BEFORE, AFTER] = [1.2, 0.6];
// The text follows the audio only once the worker has left it alone for this long.
const HANDS_OFF = 2_500;

export class Pane {
  #heard;
  #visited;
  #touched = 0;

  constructor(parent, player, extensions) {
    Object.assign(this, { player, extensions });
    this.view = new EditorView({ parent, extensions: this.#common });
    player.addEventListener("tick", () => this.point(player.time));
    for (const name of ["keydown", "wheel", "mousedown"]) {
      parent.addEventListener(name, () => (this.#touched = Date.now()), { passive: true });
    }
    this.view.contentDOM.addEventListener("click", () => {
      const { empty, head } = this.state.selection.main;
      if (empty) this.hear(timeAt(this.state, head), LEAD, 0.3);
    });
  }

  get #common() {
    return [EditorView.cspNonce.of($("#desk").dataset.nonce), EditorView.lineWrapping];
  }

  get state() {
    return this.view.state;
  }

  get text() {
    return this.state.doc.toString();
  }

  get selection() {
    const { from, to } = this.state.selection.main;
    return this.state.sliceDoc(from, to);
  }

  open(label, text, layer, blanks = [], extension = []) {
    // Writing assistants and the browser's own spelling check may send the text to other companies.
    const attributes = { "aria-label": label, "aria-describedby": "leaving", tabindex: "0", "data-gramm": "false" };
    const extensions = [
      this.#common,
      layerOver(text, layer, blanks),
      decorations,
      alternatives,
      this.extensions,
      history({ minDepth: 1000 }),
      search({ top: true, literal: true }),
      keymap.of([...historyKeymap, ...searchKeymap.filter(({ key }) => !["Mod-d", "Mod-Shift-l", "Mod-Alt-g"].includes(key)), ...standardKeymap]),
      placeholder("Type what you hear."),
      EditorView.contentAttributes.of(attributes),
      EditorView.scrollMargins.of(() => ({ top: 40, bottom: 80 })),
      extension,
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
    this.view.scrollDOM.scrollTop = 0;
    this.#heard = undefined;
  }

  /** Audio that was playing on, as under a pedal, plays on from there. */
  hear(span, before = BEFORE, after = AFTER) {
    if (span) this.player.play(span[0] - before, this.player.running ? Infinity : span[1] + after);
  }

  playFromCursor() {
    const span = timeAt(this.state, this.state.selection.main.from);
    this.player.play(span && span[0] - LEAD);
  }

  cursorTo(time) {
    const word = wordAt(this.state, time);
    if (word) this.select(word.from, word.to);
  }

  select(anchor, head) {
    this.view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
    this.view.focus();
  }

  selectWords(first, last) {
    const words = [...this.text.matchAll(/\S+/g)];
    const from = words[first]?.index ?? this.state.doc.length;
    this.select(from, last > first ? words[last - 1].index + words[last - 1][0].length : from);
  }

  /** Selects the next mark, so that typing replaces it, and plays it. Says whether there was one. */
  jump(direction) {
    const { from, empty } = this.state.selection.main;
    const marks = openMarks(this.state);
    const mark = direction > 0 ? marks.find((each) => each.from > from || (empty && each.from === from && each.value !== this.#visited)) : marks.findLast((each) => each.from < from && !(empty && each.to === from && each.value.side));
    if (!mark) return false;
    this.#visited = mark.value;
    const { side, audio, kind } = mark.value;
    // Where words are missing, typing must add to the text and not replace any of it.
    if (side) this.select(...Array(2).fill(side === "after" ? mark.to : mark.from));
    else this.select(mark.from, mark.to);
    const [start, end] = [timeAt(this.state, mark.from), timeAt(this.state, mark.to)];
    if (kind !== "field") this.hear(audio ?? (start && [start[0], Math.max(start[1], end[1])]));
    return true;
  }

  /** Where the cursor is in the audio, or where the player is if the text has no times. */
  get time() {
    return timeAt(this.state, this.state.selection.main.from)?.[0] ?? this.player.time;
  }

  leaveBlank(time, note) {
    const { from, to } = this.state.selection.main;
    const lead = /\S/.test(this.state.sliceDoc(Math.max(0, from - 1), from)) ? " " : "";
    const insert = `${lead}${BLANK}${/^[\s.,;:]/.test(this.state.sliceDoc(to, to + 1)) ? "" : " "}`;
    const start = from + lead.length;
    const effects = marked.put(start, start + BLANK.length, blankMark(time, note));
    this.view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, effects, ...OWN_STEP });
  }

  /** Puts text in place of the selection, and selects its first [field]. */
  insert(text) {
    const { from, to } = this.state.selection.main;
    const selection = firstField(text, from) ?? { anchor: from + text.length };
    this.view.dispatch({ changes: { from, to, insert: text }, selection, ...OWN_STEP });
  }

  clear() {
    this.view.dispatch({ changes: { from: 0, to: this.state.doc.length }, ...OWN_STEP });
  }

  /** Outlines the word that is said at a time, and leaves the caret where it is. */
  point(time) {
    if (!this.state.field(marked, false)) return;
    const now = time + LEAD / 2;
    if (this.#heard?.start <= now && now < this.#heard.end) return;
    const word = wordAt(this.state, now);
    if (word?.value === this.#heard) return;
    this.#heard = word?.value;
    const follows = word && (!this.view.hasFocus || (this.player.running && Date.now() - this.#touched > HANDS_OFF));
    this.view.dispatch({ effects: [setHeard.of(word), ...(follows ? [EditorView.scrollIntoView(word.from)] : [])] });
  }
}
