// Going from mark to mark, and taking their alternatives, which are shown beside the word.

import { showTooltip } from "./vendor/codemirror.js";
import { button, element } from "./dom.js";
import { hints, misspeltIn } from "./spelling.js";
import { OWN_STEP, isOpen, marked, marksIn } from "./words.js";

const allIn = (state, from, to) => [...marksIn(state, from, to), ...misspeltIn(state, from, to)].sort((one, other) => one.from - other.from);

export const openMarks = (state, from = 0, to = state.doc.length) => allIn(state, from, to).filter((mark) => isOpen(state, mark));

/** The mark that the cursor is on. */
export function markAt(state) {
  const { from, to } = state.selection.main;
  const here = allIn(state, from, to);
  return here.find((mark) => mark.from === from && mark.to === to) ?? here.find((mark) => mark.from <= from && to <= mark.to);
}

/** Takes an option of the mark under the cursor: the next in turn, which in the end is the first text again. */
export function choose(view, option) {
  const { state } = view;
  const mark = markAt(state);
  if (!mark?.value.options.length) return false;
  const { from, to, value } = mark;
  const round = [value.text, ...value.options];
  const insert = option ?? round[(round.indexOf(state.sliceDoc(from, to)) + 1) % round.length];
  const end = !insert && state.sliceDoc(to, to + 1) === " " ? to + 1 : to;
  const selection = { anchor: from, head: from + insert.length };
  view.dispatch({ changes: { from, to: end, insert }, selection, effects: marked.put(from, selection.head, value), ...OWN_STEP });
  view.focus();
  return true;
}

export const optionButton = (view, option) => button(option || "(no word)", () => choose(view, option));

// Only while a mark is selected, so that it never covers what is being typed.
export const alternatives = showTooltip.compute(["selection", "doc", hints], (state) => {
  const { from, to, empty } = state.selection.main;
  const mark = !empty && markAt(state);
  if (!mark || mark.from !== from || mark.to !== to || !mark.value.options.length) return null;
  const round = [mark.value.text, ...mark.value.options];
  const at = round.indexOf(state.sliceDoc(from, to));
  const coming = [...round.slice(at + 1), ...round.slice(0, at)];
  const create = (view) => ({
    dom: element("div", { className: "alternatives" }, ...coming.map((option) => optionButton(view, option))),
    offset: { x: 0, y: 4 },
  });
  // Above, where the text has been read.
  return { pos: from, above: true, create };
});
