// Listening while reading, walking the blanks, and not losing an edit.

import { sendOnlyIfSignedIn, staySignedInWhile } from "./session.js";

const audio = document.getElementById("audio");
const form = document.getElementById("report");
let typedAt = 0;

document.addEventListener("input", () => (typedAt = Date.now()));
staySignedInWhile(() => Date.now() - typedAt < 60_000 || (audio && !audio.paused));
document.querySelectorAll("form:has(textarea)").forEach(sendOnlyIfSignedIn);

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !audio) return;
  if (audio.paused) audio.play().catch(() => {});
  else audio.pause();
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.play) return;
  audio.currentTime = Math.max(0, target.dataset.play - 3);
  audio.play().catch(() => {});
});

if (form) {
  const { text, with_blanks: withBlanks } = form.elements;
  const panel = document.getElementById("blanks");
  const blanks = () => [...text.value.matchAll(new RegExp(form.dataset.blank, "g"))];
  let leaving = false;

  function count() {
    const open = blanks().length;
    panel.hidden = !open;
    panel.querySelector("strong").textContent = `${open} open ${open === 1 ? "blank" : "blanks"}`;
  }

  document.getElementById("next-blank").addEventListener("click", () => {
    const next = blanks().find(({ index }) => index >= text.selectionEnd) ?? blanks()[0];
    text.setSelectionRange(next.index, next.index);
    // Focusing scrolls to the caret, but not to a selection.
    text.focus();
    text.setSelectionRange(next.index, next.index + next[0].length);
  });
  text.addEventListener("input", count);
  form.addEventListener("click", ({ target }) => (withBlanks.required = target.id === "sign" && !panel.hidden));
  form.addEventListener("submit", (event) => (leaving = !event.defaultPrevented));
  addEventListener("beforeunload", (event) => {
    if (!leaving && (text.value !== text.defaultValue || "unsaved" in text.dataset)) event.preventDefault();
  });
  count();
}
