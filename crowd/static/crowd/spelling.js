// Spelling hints. The server is asked about each new word once, when the typing rests.

import { StateEffect, StateField, ViewPlugin } from "./vendor/codemirror.js";
import { call } from "./server.js";

const DELAY = 900;
const WORD = /\p{L}{5,}/gu;
const LONGEST = 50;

const addHints = StateEffect.define();
/** Likely spellings, by lower-case word. */
export const hints = StateField.define({
  create: () => new Map(),
  update: (known, { effects }) => effects.reduce((all, effect) => (effect.is(addHints) ? new Map([...all, ...effect.value]) : all), known),
});

export function misspeltIn(state, from, to) {
  const known = state.field(hints);
  const start = Math.max(0, from - LONGEST);
  return (known.size ? [...state.sliceDoc(start, to + LONGEST).matchAll(WORD)] : []).flatMap(({ 0: text, index }) => {
    const range = { from: start + index, to: start + index + text.length };
    const options = range.from <= to && from <= range.to && text !== text.toUpperCase() && known.get(text.toLowerCase());
    return options ? { ...range, value: { kind: "misspelt", message: "Check the spelling.", text, options: options.map((option) => text[0] + option.slice(1)) } } : [];
  });
}

export const speller = (url) => ViewPlugin.define((view) => {
  const asked = new Set();
  let timer = setTimeout(check, DELAY);
  let closed = false;

  async function check() {
    const words = [...new Set(view.state.doc.toString().toLowerCase().match(WORD))].filter((word) => !asked.has(word));
    const answer = words.length && (await call(url, { words }).catch(() => null));
    if (!answer?.hints || closed) return;
    words.forEach((word) => asked.add(word));
    const found = Object.entries(answer.hints);
    if (found.length) view.dispatch({ effects: addHints.of(found) });
  }

  return {
    update({ docChanged }) {
      if (!docChanged) return;
      clearTimeout(timer);
      timer = setTimeout(check, DELAY);
    },
    destroy() {
      closed = true;
      clearTimeout(timer);
    },
  };
});

export const hintsArrived = ({ state, startState }) => state.field(hints) !== startState.field(hints);
