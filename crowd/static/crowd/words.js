// What is known of the words (times, marks), held as ranges that move with the text and come back on undo.

import { RangeSet, RangeValue, StateEffect, StateField, invertedEffects, isolateHistory } from "./vendor/codemirror.js";

export const BLANK = "___";
/** Makes a change one step of undo, and shows it. */
export const OWN_STEP = { annotations: isolateHistory.of("full"), scrollIntoView: true };
const SPEAKER = /^\p{L}[\p{L}\d_]{0,19}:(?!\S)/u;
// What a worker must fill in or settle, wherever it came from.
const OPEN = /\[[^[\]\n]{0,80}\]|_{3,}/g;

/** The selection of the first [field] in a text that is put in at `start`, if it has one. */
export function firstField(text, start) {
  const field = [...text.matchAll(OPEN)].find(([found]) => found[0] === "[");
  return field && { anchor: start + field.index, head: start + field.index + field[0].length };
}

class Note extends RangeValue {
  constructor(details) {
    super();
    Object.assign(this, details);
  }
}
// Typing at a word's edge stays outside it.
Object.assign(Note.prototype, { startSide: 1, endSide: -1 });

export function within(set, from, to) {
  const found = [];
  set.between(from, to, (start, end, value) => void found.push({ from: start, to: end, value }));
  return found.sort((one, other) => one.from - other.from);
}

function rangesField() {
  const put = StateEffect.define({
    map: (ranges, changes) => ranges.map(({ from, to, value }) => ({ from: changes.mapPos(from, -1), to: changes.mapPos(to, -1), value })),
  });
  const field = StateField.define({
    create: () => RangeSet.empty,
    update(set, { changes, effects }) {
      return effects.filter((effect) => effect.is(put)).reduce((each, { value: ranges }) => {
        const values = new Set(ranges.map(({ value }) => value));
        const add = ranges.filter(({ from, to }) => from < to).map(({ from, to, value }) => value.range(from, to));
        return each.update({ add, sort: true, filter: (from, to, value) => !values.has(value) });
      }, set.map(changes));
    },
    provide: (own) =>
      invertedEffects.of(({ changes, startState }) => {
        const hit = [];
        changes.iterChangedRanges((from, to) => {
          for (const range of within(startState.field(own), from, to)) if (range.from < to && from < range.to) hit.push(range);
        });
        return hit.length ? [put.of(hit)] : [];
      }),
  });
  return Object.assign(field, { put: (from, to, details) => put.of([{ from, to, value: details instanceof Note ? details : new Note(details) }]) });
}

export const timed = rangesField();
export const marked = rangesField();

/** The fields' first contents, from the server's layer, which counts in words. */
export function layerOver(text, { times, critical, marks }, blanks) {
  const words = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({ word, from: index, to: index + word.length }));
  const isCritical = new Set(critical);
  const timeRanges = words.map(({ word, from, to }, at) =>
    new Note({ text: word, start: times[at]?.[0], end: times[at]?.[1], critical: isCritical.has(at) }).range(from, to));
  const all = [...marks, ...blanks.map(({ word, time, note }) => ({ first: word, last: word + 1, ...blankMark(time, note) }))];
  const markRanges = all.flatMap(({ first, last, options, ...mark }) => {
    // A mark between words rides on the word before it, or on the first word.
    const [head, tail] = first < last ? [words[first], words[last - 1]] : Array(2).fill(words[Math.max(0, first - 1)]);
    if (!head || !tail) return [];
    const own = text.slice(head.from, tail.to);
    // Dropping the word comes last, since that leaves no mark to go on from.
    const choices = options.toSorted((one, other) => !one - !other).map((option) => (first < last ? option : first ? `${own} ${option}` : `${option} ${own}`));
    const side = first < last ? "" : first ? "after" : "before";
    return new Note({ ...mark, text: own, options: choices, side }).range(head.from, tail.to);
  });
  return [timed.init(() => RangeSet.of(timeRanges)), marked.init(() => RangeSet.of(markRanges, true))];
}

export const blankMark = (time, note) =>
  ({ kind: "blank", text: BLANK, message: note || "A blank.", note, time, options: [], audio: [Math.max(0, time - 1), time + 2] });

const reads = (state, { from, to }) => state.sliceDoc(from, to);

/** Marks whose words are untouched, or read as one of the options, and all blanks and [fields]. */
export function marksIn(state, from, to) {
  const marks = within(state.field(marked), from, to).filter((mark) => [mark.value.text, ...mark.value.options].includes(reads(state, mark)));
  const start = state.doc.lineAt(from).from;
  for (const { 0: text, index } of state.sliceDoc(start, state.doc.lineAt(to).to).matchAll(OPEN)) {
    const [first, last] = [start + index, start + index + text.length];
    if (last < from || first > to || marks.some((mark) => mark.value.kind === "blank" && mark.from <= first && first < mark.to)) continue;
    const [kind, message] = text[0] === "[" ? ["field", "Fill in this field."] : ["blank", "A blank."];
    marks.push({ from: first, to: last, value: { kind, message, text, options: [] } });
  }
  return marks.sort((one, other) => one.from - other.from);
}

export const isOpen = (state, mark) => reads(state, mark) === mark.value.text;

export function blanksOf(state) {
  const blanks = within(state.field(marked), 0, state.doc.length).filter((mark) => mark.value.kind === "blank" && reads(state, mark).includes(BLANK));
  return blanks.map(({ from, value }) => ({ word: wordsBefore(state, from + 1) - 1, time: value.time, note: value.note }));
}

export const wordsBefore = (state, position) => state.sliceDoc(0, position).match(/\S+/g)?.length ?? 0;

/** When the text at a position was said. Typed words share the time between the words around them. */
export function timeAt(state, position) {
  for (let reach = 200; ; reach *= 8) {
    const near = within(state.field(timed), position - reach, position + reach).filter(({ value }) => value.start !== undefined);
    const before = near.findLast(({ from }) => from <= position);
    const after = near.find(({ from }) => from > position);
    if (before && position <= before.to) return [before.value.start, before.value.end];
    if (!(before && after) && reach < state.doc.length) continue;
    if (!before || !after) return before ? [before.value.end, before.value.end + 1] : after ? [0, after.value.start] : null;
    const start = before.value.end + ((after.value.start - before.value.end) * Math.max(0, position - before.to - 12)) / (after.from - before.to);
    return [start, Math.max(start, Math.min(after.value.start, start + 1.5))];
  }
}

/** The word being said at a time. A report's sections may be out of spoken order, so this cannot bisect. */
export function wordAt(state, time) {
  let best = null;
  state.field(timed).between(0, state.doc.length, (from, to, value) => {
    if (value.start <= time && value.start < value.end && !(best?.value.start >= value.start)) best = { from, to, value };
  });
  return best;
}

export const speakerOf = (line) => line.text.match(SPEAKER)?.[0];
