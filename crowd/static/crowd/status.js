// What the page says around the text: the time, the mark under the cursor, and how many marks are left.

import { $, clock, element } from "./dom.js";
import { markAt, openMarks, optionButton } from "./marks.js";

const COUNT_AFTER = 300;
const REMINDERS = { next: "next mark", here: "play from the cursor", catchUp: "select the word being played", blank: "blank" };

/** Writing the same text again would cost a frame. */
function write(where, text) {
  if ($(where).textContent !== text) $(where).textContent = text;
}

export function showStatus(desk, player, keys) {
  const key = (name) => element("kbd", {}, keys.of(name));
  let counting;
  let shown;

  function showTime() {
    write("#time", `${clock(player.time)} / ${clock(desk.job.duration)}`);
    write("#play span", player.playing ? "Pause" : "Play");
  }

  function showCount() {
    const { state } = desk.main;
    const marks = openMarks(state);
    write("#count", `${marks.length} marked, ${marks.filter(({ from }) => from > state.selection.main.from).length} ahead`);
  }

  function showMark() {
    const { view, state } = desk.pane;
    const value = markAt(state)?.value;
    const now = JSON.stringify([value?.message, value?.text, value?.options, desk.pane === desk.main, keys.of("next"), keys.of("choose")]);
    if (now === shown) return;
    shown = now;
    if (!value) {
      const reminders = Object.entries(REMINDERS).flatMap(([name, label], at) => [at && " · ", key(name), ` ${label}`]);
      return $("#mark").replaceChildren(element("span", { className: "muted" }, ...reminders));
    }
    const options = value.options.length ? [key("choose"), ...[...value.options, value.text].map((option) => optionButton(view, option))] : [];
    $("#mark").replaceChildren(element("span", {}, value.message), ...options);
  }

  player.addEventListener("tick", showTime);
  desk.addEventListener("moved", () => {
    clearTimeout(counting);
    counting = setTimeout(showCount, COUNT_AFTER);
    showMark();
    showTime();
  });
}
