// One row for each recording. A sheet fills the rows in, and another engine's transcript rides with its recording.

import { isRecording, offerRecording } from "./recorder.js";
import { csrfToken, staySignedInWhile } from "./session.js";

const SHEET = /\.(csv|tsv|xlsx|xls)$/i;
const TRANSCRIPT = /\.(txt|json)$/i;
const LARGEST = 2 ** 30;
const AT_ONCE = 2;
const byId = (id) => document.getElementById(id);
const stem = (name) => name.replace(/\.[^.]*$/, "");
const fold = (name) => name.normalize().toLowerCase();

const rows = [];
const transcripts = [];
let sheet = { file: null, rows: [], problem: "" };
let sending = false;

const unsent = () => rows.filter((row) => !row.sent);
const linesFor = ({ file }) => {
  const named = (name) => sheet.rows.filter((line) => fold(line.file) === fold(name));
  const alone = rows.filter((row) => fold(stem(row.file.name)) === fold(stem(file.name))).length === 1;
  return named(file.name).length || !alone ? named(file.name) : named(stem(file.name));
};
// A transcript belongs to the recording with the longest name that its own name starts with.
const ownerOf = ({ name }) =>
  rows
    .filter(({ file }) => fold(name).startsWith(`${fold(stem(file.name))}.`))
    .sort((a, b) => b.file.name.length - a.file.name.length)[0];
const transcriptsFor = (row) => transcripts.filter((file) => ownerOf(file) === row);

function post(url, body, onProgress = () => {}) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      const signedOut = request.status === 403 || request.responseURL.includes("/login/");
      const message = signedOut
        ? "You have been signed out. Sign in again in another tab, then send it again here."
        : "It did not get through. Check the connection and send it again: it cannot arrive twice.";
      resolve(request.response ?? { error: { message } });
    };
    request.send(body);
  });
}

function complain(row, message) {
  Object.assign(row.form.querySelector(".notice"), { textContent: message, hidden: !message });
}

function addRow(file) {
  const form = byId("row").content.firstElementChild.cloneNode(true);
  const row = { file, form };
  form.querySelector("h2").textContent = file.name;
  form.setAttribute("aria-label", file.name);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => (row.doubted = false));
  form.elements.discard.addEventListener("click", () => {
    if (row.recorded && !confirm("This recording is nowhere else. Remove it?")) return;
    rows.splice(rows.indexOf(row), 1);
    form.remove();
    refresh();
  });
  form.elements.spread.addEventListener("click", () => {
    for (const below of unsent().slice(unsent().indexOf(row)))
      for (const name of ["author", "service_date", "work_type"]) below.form.elements[name].value = form.elements[name].value;
  });
  rows.push(row);
  byId("rows").append(form);
  return row;
}

function fillIn(row) {
  const [line] = linesFor(row);
  if (!line || row.line === line) return;
  // Nothing may stay from an earlier sheet, which may have named another patient.
  if (row.line) row.form.reset();
  row.line = line;
  for (const [name, value] of Object.entries(line.details)) row.form.elements[name][name === "stat" ? "checked" : "value"] = value;
  row.doubted = line.problems.length > 0;
  complain(row, row.doubted ? `${line.problems.join(" ")} Check the details below.` : "");
}

function refresh(problem = "") {
  unsent().forEach(fillIn);
  const used = new Set(rows.flatMap(linesFor));
  const lists = {
    "In the sheet, but not chosen yet": sheet.rows.filter((line) => !used.has(line)).map((line) => line.file || "a row with no file name"),
    "Not in the sheet": sheet.rows.length ? unsent().filter((row) => !linesFor(row).length).map((row) => row.file.name) : [],
    "Transcripts with no recording of the same name": transcripts.filter((file) => !ownerOf(file)).map((file) => file.name),
  };
  const notes = Object.entries(lists).map(([title, names]) => names.length && `${title}: ${names.join(", ")}.`);
  byId("notes").replaceChildren(
    ...[problem, sheet.problem, ...notes]
      .filter(Boolean)
      .map((textContent) => Object.assign(document.createElement("p"), { className: "notice warning", textContent })),
  );
  const waiting = unsent();
  for (const row of waiting) {
    row.form.querySelector(".extras").textContent = transcriptsFor(row).map((file) => `with ${file.name}`).join(", ");
    row.form.elements.spread.hidden = row === waiting.at(-1);
  }
  const sent = rows.length - waiting.length;
  byId("bar").hidden = !rows.length;
  byId("send").hidden = !waiting.length;
  byId("send").disabled = sending || sheet.pending;
  byId("summary").textContent = sent ? `${sent} of ${rows.length} sent.` : "";
  byId("onward").hidden = !sent || waiting.length > 0;
}

async function readSheet(file, order = "") {
  const body = new FormData();
  body.append("sheet", file);
  body.append("order", order);
  sheet = { file, rows: [], pending: true };
  refresh();
  const { rows = [], error } = await post(byId("drop").dataset.sheet, body);
  const asking = error?.code === "ambiguous_date";
  sheet = { file, rows, pending: asking, problem: asking ? "" : error?.message };
  byId("question").hidden = !asking;
  byId("question").firstElementChild.textContent = error?.message;
  refresh();
}

function take(files) {
  const sheets = files.filter(({ name }) => SHEET.test(name));
  for (const file of files) {
    if (TRANSCRIPT.test(file.name)) transcripts.push(file);
    else if (!sheets.includes(file)) addRow(file);
  }
  refresh();
  if (sheets.length > 1) refresh("Choose one sheet at a time.");
  else if (sheets.length) readSheet(sheets[0]);
}

async function send(row) {
  const { form, file } = row;
  if (!rows.includes(row) || row.doubted || !form.reportValidity()) return;
  if (file.size > LARGEST) return complain(row, "A recording may be 1 GB at most.");
  const body = new FormData(form);
  body.append("audio", file);
  for (const transcript of transcriptsFor(row)) body.append("hypotheses", transcript);
  const progress = form.querySelector("progress");
  const setBusy = (busy) => {
    progress.hidden = !busy;
    form.querySelector("fieldset").disabled = form.elements.discard.disabled = busy;
  };
  complain(row, "");
  setBusy(true);
  const answer = await post(location.pathname, body, (fraction) => (progress.value = fraction));
  setBusy(false);
  if (answer.error) return complain(row, answer.error.message);
  row.sent = true;
  form.classList.add("sent");
  const textContent = `${answer.new ? "Received" : "Already sent"} as ${answer.reference}`;
  const className = `badge ${answer.new ? "good" : "info"}`;
  form.querySelector(".outcome").append(Object.assign(document.createElement("a"), { href: answer.url, textContent, className }));
  refresh();
}

byId("send").addEventListener("click", async () => {
  const queue = unsent().sort((a, b) => b.form.elements.stat.checked - a.form.elements.stat.checked);
  sending = true;
  refresh();
  const work = async () => {
    while (queue.length) await send(queue.shift());
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  sending = false;
  refresh();
  if (unsent().length) byId("summary").append(` ${unsent().length} not sent: see above.`);
});
byId("question").addEventListener("click", ({ target }) => target.value && readSheet(sheet.file, target.value));
function takeChosen() {
  take([...byId("files").files]);
  byId("files").value = "";
}
byId("files").addEventListener("change", takeChosen);
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}
addEventListener("beforeunload", (event) => (unsent().length || isRecording()) && event.preventDefault());
staySignedInWhile(() => sending || isRecording());
offerRecording((file) => {
  const row = Object.assign(addRow(file), { recorded: true });
  Object.assign(row.form.querySelector("audio"), { src: URL.createObjectURL(file), hidden: false });
  row.form.elements.service_date.value = new Date().toLocaleDateString("sv");
  refresh();
  row.form.elements.patient_name.focus();
}, refresh);
// On a slow line, files can be chosen before this script has arrived.
if (byId("files").files.length) takeChosen();
