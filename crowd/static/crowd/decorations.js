// How marks, critical words, headings and the word being played look in the text.

import { Decoration, EditorView, StateEffect, StateField, ViewPlugin } from "./vendor/codemirror.js";
import { openMarks } from "./marks.js";
import { hints, hintsArrived } from "./spelling.js";
import { isOpen, speakerOf, timed, within } from "./words.js";

const HEADING = /^\p{Lu}[\p{Lu} /&,()-]{0,60}:(?!\S)/u;
const COMMAND = /\b(?:comma|(?:period|full stop)(?: (?:new|next) (?:paragraph|line))?$|(?:new|next) (?:paragraph|line))\b/g;

const styles = {};
const style = (name) => (styles[name] ??= Decoration.mark({ class: name }));

export const setHeard = StateEffect.define();
const heard = StateField.define({
  create: () => Decoration.none,
  update(set, { changes, effects }) {
    const word = effects.find((effect) => effect.is(setHeard));
    if (!word) return set.map(changes);
    return word.value ? Decoration.set(style("heard").range(word.value.from, word.value.to)) : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Replaces every decoration that touches a stretch of the text. */
function redraw(set, state, from, to) {
  const add = [];
  for (const mark of openMarks(state, from, to)) {
    add.push(style(`${mark.value.kind} ${mark.value.side ?? ""}`.trim()).range(mark.from, mark.to));
  }
  for (const word of within(state.field(timed), from, to)) {
    if (word.value.critical && isOpen(state, word)) add.push(style("critical").range(word.from, word.to));
  }
  for (let at = from; at <= to; ) {
    const line = state.doc.lineAt(at);
    const label = line.text.match(HEADING)?.[0] ?? speakerOf(line);
    if (label && line.from + label.length >= from) add.push(style(label === "P:" ? "label patient" : "label").range(line.from, line.from + label.length));
    for (const { 0: words, index } of line.text.matchAll(COMMAND)) {
      const [start, end] = [line.from + index, line.from + index + words.length];
      if (start <= to && end >= from) add.push(style("command").range(start, end));
    }
    at = line.to + 1;
  }
  return set.update({ add, sort: true, filterFrom: from, filterTo: to, filter: () => false });
}

// Only what is on screen is decorated, and a keystroke redraws only its own line.
const onScreen = ViewPlugin.define((view) => {
  const whole = () => view.visibleRanges.reduce((set, { from, to }) => redraw(set, view.state, from, to), Decoration.none);
  return {
    decorations: whole(),
    update(update) {
      const { changes, state } = update;
      if (update.viewportMoved || hintsArrived(update)) return void (this.decorations = whole());
      this.decorations = this.decorations.map(changes);
      changes.iterChangedRanges((oldFrom, oldTo, first, last) => {
        for (const shown of view.visibleRanges) {
          const [from, to] = [Math.max(shown.from, state.doc.lineAt(first).from), Math.min(shown.to, state.doc.lineAt(last).to)];
          if (from <= to) this.decorations = redraw(this.decorations, state, from, to);
        }
      });
    },
  };
}, { decorations: (plugin) => plugin.decorations });

export const decorations = [hints, heard, onScreen];
