// Expands a short form when the character after it is typed, as a step of its own so that undo brings it back.

import { EditorView, keymap } from "./vendor/codemirror.js";
import { $, ask, say } from "./dom.js";
import { call } from "./server.js";
import { OWN_STEP, firstField } from "./words.js";

const LONGEST = 40;

export class Expander {
  constructor(expansions, url) {
    this.table = new Map(Object.entries(expansions));
    this.url = url;
  }

  get extension() {
    return [
      // A full stop waits for the space after it, or "p.o." would turn into whatever "p" stands for.
      EditorView.inputHandler.of((view, from, to, text) => /^[ ,;:?!)]$/.test(text) && !view.composing && this.#type(view, text)),
      keymap.of([{ key: "Enter", run: (view) => this.#type(view, "\n") }]),
    ];
  }

  /** Asks for a short form that stands for a text, and adds it to the worker's own list. */
  async add(text) {
    $("#short-form form").reset();
    $("#long").value = text.trim();
    const data = await ask($("#short-form"));
    const added = data && (await call(this.url, [[data.get("short"), data.get("long")]]).catch((error) => say(error.message)));
    for (const [short, long] of Object.entries(added ?? {})) {
      this.table.set(short, long);
      say(`“${short}” is in your expander.`);
    }
  }

  #expand(short) {
    const long = this.table.get(short[0].toLowerCase() + short.slice(1));
    return this.table.get(short) ?? (long && long[0].toUpperCase() + long.slice(1));
  }

  /** Says whether there was a short form before the cursor, and so whether the character has been typed. */
  #type(view, character) {
    const { from } = view.state.selection.main;
    const [, short, stop] = view.state.sliceDoc(Math.max(0, from - LONGEST - 2), from).match(/([^\s("]+?)(\.?)$/) ?? [];
    const long = short && (this.#expand(short + stop) ?? (this.#expand(short) && this.#expand(short) + stop));
    if (!long) return false;
    view.dispatch(view.state.replaceSelection(character), { userEvent: "input.type" });
    const start = from - short.length - stop.length;
    const changes = { from: start, to: from, insert: long };
    view.dispatch({ changes, selection: firstField(long, start), ...OWN_STEP });
    return true;
  }
}
