/** `kind` is "offline", "signed-out" or "refused". */
export class Trouble extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

const PATIENCE = 30_000;

/** GETs JSON, or POSTs `body` as JSON. */
export async function call(url, body) {
  // Read afresh each time, since signing in again changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const post = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json", "X-CSRFToken": token } };
  const offline = new Trouble("offline", "The server cannot be reached.");
  const fail = () => Promise.reject(offline);
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE), ...post }).catch(fail);
  // 404 is what someone else gets, if they have signed in with this browser.
  if (response.type === "opaqueredirect" || [403, 404].includes(response.status)) {
    throw new Trouble("signed-out", "You have been signed out.");
  }
  const answer = await response.json().catch(fail);
  if (answer.error && !answer.outcome) throw new Trouble("refused", answer.error);
  return answer;
}
