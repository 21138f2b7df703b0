const ping = () => fetch("/clinic/signed-in/", { method: "HEAD", redirect: "manual" });

/** The cookie, not the page's token, which goes stale when someone signs in again in another tab. */
export const csrfToken = () => document.cookie.match(/csrftoken=(\w+)/)?.[1] ?? "";

/** Someone who is recording, sending or typing is not idle, though the page makes no request of its own. */
export function staySignedInWhile(isBusy) {
  setInterval(() => isBusy() && ping().catch(() => {}), 60_000);
}

/** Holds a form back, with what was typed in it, unless the server is there and the user still signed in. */
export function sendOnlyIfSignedIn(form) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  let cleared = false;
  form.addEventListener("submit", async (event) => {
    if (cleared) return;
    event.preventDefault();
    const answer = await ping().catch(() => null);
    if (!answer?.ok) {
      notice.textContent =
        answer?.type === "opaqueredirect"
          ? "You have been signed out. Sign in again in another tab, then press the button again here."
          : "The server cannot be reached. Your text is still here: try again in a moment.";
      form.append(notice);
      return notice.scrollIntoView({ block: "nearest" });
    }
    form.elements.csrfmiddlewaretoken.value = csrfToken();
    cleared = true;
    form.requestSubmit(event.submitter);
    cleared = false;
  });
}
