// Who speaks when, in a consultation. A turn is a line that starts with its speaker's label.

import { OWN_STEP, speakerOf } from "./words.js";

const other = (label) => (label === "D:" ? "P:" : "D:");

/** The line that begins the cursor's turn. */
function turnOf({ doc, selection }) {
  let line = doc.lineAt(selection.main.from);
  while (line.number > 1 && !speakerOf(line)) line = doc.line(line.number - 1);
  return line;
}

export function changeSpeaker(view) {
  const line = turnOf(view.state);
  const label = speakerOf(line) ?? "";
  const changes = { from: line.from, to: line.from + label.length, insert: label ? other(label) : "D: " };
  view.dispatch({ changes, ...OWN_STEP });
}

export function splitTurn(view) {
  const { state } = view;
  const { from: cursor } = state.selection.main;
  const line = state.doc.lineAt(cursor);
  const head = state.sliceDoc(line.from, cursor);
  // Never inside a word: the cut goes before the word that the cursor is in, or after the one that it ends.
  const inside = /\S/.test(state.sliceDoc(cursor, cursor + 1));
  const kept = (inside ? head.replace(/\S*$/, "") : head).trimEnd();
  if (!kept && speakerOf(line)) return;
  const from = line.from + kept.length;
  const to = from + state.sliceDoc(from, line.to).match(/^ */)[0].length;
  const insert = `${kept ? "\n" : ""}${other(speakerOf(turnOf(state)) ?? "D:")} `;
  view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, ...OWN_STEP });
}
