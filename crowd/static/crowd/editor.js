// Puts the editor together, and names all that it can do.

import { openSearchPanel } from "./vendor/codemirror.js";
import { Desk } from "./desk.js";
import { $, $$, say } from "./dom.js";
import { Expander } from "./expander.js";
import { Keys } from "./keys.js";
import { choose } from "./marks.js";
import { Pedal } from "./pedal.js";
import { Player } from "./player.js";
import { call } from "./server.js";
import { showStatus } from "./status.js";
import { changeSpeaker, splitTurn } from "./turns.js";
import { Waveform } from "./waveform.js";

const start = JSON.parse($("#start").textContent);
const preferences = { speed: 1, boost: 1, rewind: 1, swapPedals: false, keys: {}, ...start.preferences };
const store = () => call($("#desk").dataset.preferences, preferences).catch((error) => say(error.message));

const player = new Player(preferences);
const expander = new Expander(start.expansions, $("#desk").dataset.expander);
const desk = new Desk(player, new Waveform($("#waveform"), player), expander);
const pedal = new Pedal(player, preferences, (label, message) => {
  $("#pedal").textContent = label;
  say(message);
});

function prefer(name, value) {
  const input = $(`[data-preference=${name}]`);
  preferences[name] = input.value = Math.min(input.max, Math.max(input.min, Math.round(value * 10) / 10));
  player.adjust();
  store();
}
for (const input of $$("[data-preference]")) {
  input.value = preferences[input.dataset.preference];
  input.addEventListener("change", () => prefer(input.dataset.preference, Number(input.value)));
  // Or the next words would be typed into this box.
  input.addEventListener("change", () => input.matches(":hover") && desk.main.view.focus());
  input.addEventListener("keyup", ({ key }) => key === "Enter" && desk.main.view.focus());
}

const nudge = (name, step) => () => prefer(name, preferences[name] + step);
const jump = (direction) => () => say(desk.pane.jump(direction) ? "" : `Nothing is marked ${direction > 0 ? "after" : "before"} the cursor.`);
const reports = () => desk.job.makes_report;
const turns = () => desk.job.turns && (!reports() || desk.pane === desk.beside);
const conflict = () => desk.autosave.trouble === "conflict";

// Browsers use Ctrl (Command on a Mac) with letters and digits, and Option and AltGr type characters,
// so the defaults are Ctrl with punctuation.
const keys = new Keys({
  play: { label: "Play or pause", key: "Esc", run: () => player.toggle() },
  here: { label: "Play from the cursor", key: "Ctrl+/", run: () => desk.pane.playFromCursor() },
  back: { label: "Back three seconds", key: "Ctrl+,", repeats: true, run: () => player.seek(player.time - 3) },
  on: { label: "Forward three seconds", key: "Ctrl+.", repeats: true, run: () => player.seek(player.time + 3) },
  catchUp: { label: "Select the word being played", key: "Ctrl+\\", run: () => desk.pane.cursorTo(player.time) },
  next: { label: "Next mark or field, and hear it", key: "Tab", inText: true, run: jump(1) },
  previous: { label: "Previous mark or field", key: "Shift+Tab", inText: true, run: jump(-1) },
  choose: { label: "Take the next alternative", key: "Shift+Enter", inText: true, run: () => choose(desk.pane.view) || say("There is no alternative here.") },
  blank: { label: "Leave a blank", key: "Ctrl+'", run: () => desk.leaveBlank() },
  submit: { label: "Submit, and open the next job", key: "Ctrl+Enter", run: () => desk.submit(true) },
  finish: { label: "Submit, and stop", key: "Ctrl+Shift+Enter", run: () => desk.submit(false) },
  slower: { label: "Slower", key: "Ctrl+[", run: nudge("speed", -0.1) },
  faster: { label: "Faster", key: "Ctrl+]", run: nudge("speed", 0.1) },
  quieter: { label: "Less boost", key: "Ctrl+Shift+[", run: nudge("boost", -1) },
  louder: { label: "More boost", key: "Ctrl+Shift+]", run: nudge("boost", 1) },
  speaker: { label: "Change this turn's speaker", key: "Ctrl+;", when: turns, run: () => changeSpeaker(desk.pane.view) },
  turn: { label: "Start a new turn at the cursor", key: "Ctrl+Shift+;", when: turns, run: () => splitTurn(desk.pane.view) },
  normal: { label: "Insert a normal", key: "Ctrl+Shift+'", when: reports, run: () => desk.insertNormal() },
  shortForm: { label: "Add a short form for the selection", key: "Ctrl+Shift+.", run: () => expander.add(desk.pane.selection) },
  across: { label: "Go between report and transcript", key: "Ctrl+Shift+,", when: reports, run: across },
  preview: { label: "See the printed report", when: reports, run: () => desk.preview() },
  find: { label: "Find and replace", run: () => openSearchPanel(desk.pane.view) },
  ask: { label: "Ask the clinic a question", when: () => desk.job.queue !== "listen", run: () => desk.askClinic() },
  badAudio: { label: "Hand back bad audio", run: () => desk.handBack() },
  split: { label: "Split the recording at the cursor", when: () => desk.job.queue === "transcribe", run: () => desk.split() },
  discard: { label: "Discard the text and type afresh", run: () => (desk.main.clear(), say("Undo brings it back.")) },
  giveBack: { label: "Give the job back to the queue", run: () => desk.giveBack() },
  pedal: { label: "Connect a foot pedal", run: () => pedal.choose() },
  swap: { label: "Swap the left and right pedals", run: () => ((preferences.swapPedals = !preferences.swapPedals), store()) },
  theirs: { label: "Load the other tab's text", when: conflict, run: () => desk.reload() },
  mine: { label: "Keep this tab's text", when: conflict, run: () => desk.autosave.flush({ overrule: true }) },
  leave: { label: "Leave the text, or go back to it", key: "Ctrl+Shift+\\", run: () => (document.activeElement.closest(".cm-editor") ? $("#notes") : desk.main.view).focus() },
  commands: { label: "Commands and keys", key: "Ctrl+Shift+/", run: () => keys.showSheet() },
}, preferences, store);

/** Goes to the same moment of the dictation in the other text. */
function across() {
  const [from, to] = desk.pane === desk.main ? [desk.main, desk.beside] : [desk.beside, desk.main];
  to.view.focus();
  to.cursorTo(from.time);
}

player.addEventListener("tick", () => player.playing && desk.autosave.active());
player.audio.addEventListener("error", () => say("The audio stopped loading. Play tries again."));

for (const name of ["keydown", "pointerdown", "wheel"]) addEventListener(name, () => desk.autosave.active(), { capture: true, passive: true });
for (const name of ["online", "focus"]) addEventListener(name, () => desk.autosave.flush());
document.addEventListener("visibilitychange", () => desk.autosave.dirty && desk.autosave.flush());
addEventListener("beforeunload", (event) => {
  if (!desk.autosave.dirty) return;
  event.preventDefault();
  desk.autosave.flush();
});

showStatus(desk, player, keys);
desk.open(start.job);
