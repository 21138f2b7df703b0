export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Children that are strings stay text. Those that are false or empty are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick) => element("button", { type: "button", className: "small", onclick }, label);

export function clock(seconds) {
  const text = new Date(Math.floor(seconds) * 1000).toISOString().slice(11, 19);
  return text.replace(/^00:0?|^0/, "");
}

const MESSAGE_STAYS = 10_000;
let fading;

export function say(message) {
  $("#message").textContent = message;
  clearTimeout(fading);
  if (message) fading = setTimeout(say, MESSAGE_STAYS, "");
}

/** Shows a dialog's form. Gives its data once it is confirmed, or null if it is closed any other way. */
export function ask(dialog) {
  const form = $("form", dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    // Closed here, since "close" comes a frame later, and by then the worker has typed on.
    form.onsubmit = (event) => {
      event.preventDefault();
      const data = event.submitter.value === "ok" ? new FormData(form) : null;
      dialog.close();
      resolve(data);
    };
    dialog.onclose = () => dialog.open || resolve(null);
  });
}
