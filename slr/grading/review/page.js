// The server owns the marks. This page shows one question, and moves on from a mark only when the
// server says that the decision is on disk.

const $ = id => document.getElementById(id);
const COMMENT_KEYS = "qwert";
const CONTEXT = 6;  // lines of code on each side of the one that matters

let view;           // the question: {title, parts, number, cases}
let student;        // whose mark is shown
let work = {};      // and their submission
let isWhole = false;
let isTypedAhead = false;  // what is typed while the page moves on is meant for the next mark
let comments = [];  // those given on this question, each with its points
const undos = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]");

const part = () => view.parts[view.number];
const current = () => view.cases.find(each => each.student === student);
const nameOf = part => part.name || "Whole score";
const listed = () => view.cases.filter(
  each => each.student.toLowerCase().includes($("find").value.toLowerCase()));
// A decision for several never replaces one that a person has already made.
const alike = () => listed().filter(
  each => each.student === student || (each.like === current().like && !each.decision));

// All that is shown is made here. Strings become text nodes, so that no student's text is markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) element.append(child);
  return element;
}
const button = (action, className, ...children) =>
  make("button", {type: "button", className, onclick: () => act(action)}, ...children);

// ---- Talking to the server

async function ask(name, body = {}) {
  const request = {method: "POST", body: JSON.stringify(body)};
  const response = await fetch(name, request).catch(() => {
    throw Error("slr review has stopped. Every decision shown here is on disk. Start it again.");
  });
  if (!response.ok) throw Error(await response.text());
  return response.json();
}

// Actions run one at a time, so that a key pressed early still falls on the mark that it follows.
// If one fails, those behind it were meant for other marks, and are dropped.
let waiting = [];
async function act(action) {
  if (waiting.push(action) > 1) return;
  document.body.ariaBusy = "true";
  $("error").textContent = "";
  try {
    for (; waiting.length; waiting.shift()) await waiting[0]();
  } catch (error) {
    $("error").textContent = error.message;
    await refresh().catch(() => {});
    waiting = [];
  }
  isTypedAhead = false;
  document.body.ariaBusy = "false";
}

async function watch() {
  const status = await ask("status").catch(error => ({error: error.message}));
  $("trouble").textContent = status.error === $("error").textContent ? "" : status.error;
  $("saved").textContent = status.is_saved
    ? "Grades and feedback are up to date: what to upload" : "Grades and feedback are behind…";
  $("notice").textContent = status.notice ?? "";
  $("saved").className = status.is_saved ? "" : "open";
}

// ---- Moving about

function take(fresh) {
  if (view?.number === fresh.number) {  // the list keeps its order while marks are settled
    const order = new Map(view.cases.map((each, i) => [each.student, i]));
    fresh.cases.sort((a, b) => (order.get(a.student) ?? 1e9) - (order.get(b.student) ?? 1e9));
  } else {
    comments = [];
  }
  view = fresh;
  for (const {decision} of view.cases) {
    const isSame = used => used.comment === decision.comment && used.points === decision.points;
    if (decision?.comment && !comments.some(isSame)) comments.push(decision);
  }
  drawLists();
}

async function load(number, label) {
  take(await ask("question", {number}));
  await show(view.cases.find(each => each.student === label) ?? listed()[0] ?? view.cases[0]);
}

async function refresh() {
  if (!view) return load();
  take(await ask("question", {number: view.number}));
  if (current()?.work !== work.name) return show(current() ?? view.cases[0]);
  drawMark();
}

async function show(mark) {
  if (!listed().includes(mark) && document.activeElement !== $("find")) {
    $("find").value = "";
    drawLists();
  }
  if (mark.work !== work.name) {
    work = {name: mark.work, ...await ask("work", {student: mark.student})};
  }
  student = mark.student;
  $("all").checked = false;
  if (!isTypedAhead) {
    $("points").value = "";
    $("comment").value = mark.decision?.comment ?? "";
  }
  isTypedAhead = false;
  drawMark();
  drawWork();
}

function step(by) {
  const marks = listed();
  return show(marks[marks.indexOf(current()) + by] ?? current());
}

const turn = by => load((view.number + by + view.parts.length) % view.parts.length);

function nextOpen() {
  const at = view.cases.indexOf(current()) + 1;
  const mark = [...view.cases.slice(at), ...view.cases.slice(0, at)].find(each => each.is_open);
  if (!mark && view.parts.some(part => part.open)) return load();
  $("files").open = !mark;
  return show(mark ?? current());
}

// ---- Deciding

async function write(number, changes) {
  take(await ask("decide", {number, changes}));
  watch();
}

async function give(points, comment, marks = $("all").checked ? alike() : [current()]) {
  const {number} = view, wasOpen = current().is_open;
  const before = new Map(marks.map(each => [each.student, each.decision]));
  await write(number, marks.map(({student, stamp}) => ({student, stamp, points, comment})));
  const changes = view.cases.filter(each => before.has(each.student)).map(({student, stamp}) => (
    {student, stamp, points: "", comment: "", ...before.get(student)}));
  undos.push({number, changes, student});
  remember();
  const whom = marks.length > 1 ? `${marks.length} students` : student;
  const what = points ? `${points} of ${part().worth}` : comment ? "a comment" : "slr's own mark";
  $("last").textContent = `Written: ${what} for ${whom} on ${nameOf(part())}.`;
  if (!points) return show(current());
  await (wasOpen ? nextOpen() : step(1));
}

async function undo() {
  const last = undos.pop();
  remember();
  if (!last) return $("last").replaceChildren("This tab has nothing more to undo.");
  await write(last.number, last.changes);
  await show(view.cases.find(each => each.student === last.student));
  $("last").textContent = "Undone.";
}

// Undo outlives a reload. Storage is small, so it keeps only the latest steps.
const remember = () => sessionStorage.setItem(location.pathname, JSON.stringify(undos.slice(-20)));

const giving = points => () => give(String(points()), $("comment").value);
const reuse = used => used && give(used.points, used.comment);

// ---- Drawing

function row(action, name, detail, state, isOpen) {
  return button(action, "row", make("span", {title: name}, name), make("small", {}, detail),
    make("span", {className: isOpen ? "open" : ""}, state));
}

function grouped(items, heading, draw) {
  return items.flatMap((item, i) => {
    const isFirst = heading(item) && (!i || heading(item) !== heading(items[i - 1]));
    if (!isFirst) return draw(item, i);
    return [make("h3", {title: heading(item)}, make("span", {}, heading(item))), draw(item, i)];
  });
}

function drawLists() {
  const left = view.parts.reduce((sum, part) => sum + part.open, 0);
  $("title").textContent = document.title = view.title;
  $("left").textContent = left ? `${left} open` : "No mark is open";
  $("parts").replaceChildren(...grouped(view.parts, part => part.task || "In all", (part, i) => row(
    () => load(i), nameOf(part), part.by_hand ? "by hand" : "", part.open ? `${part.open} open` : "✓",
    part.open)));
  $("cases").replaceChildren(...grouped(listed(), mark => mark.like, mark => row(
    () => show(view.cases.find(each => each.student === mark.student)), mark.student,
    mark.reading.value, mark.is_open ? "open" : `${mark.decision ? "✎ " : ""}${mark.points ?? "–"}`,
    mark.is_open)));
}

function highlight(id, indices) {
  const rows = $(id).querySelectorAll(".row");
  for (const old of $(id).querySelectorAll(".here")) old.classList.remove("here");
  for (const i of indices) rows[i]?.classList.add("here");
  rows[indices[0]]?.scrollIntoView({block: "nearest"});
}

function drawMark() {
  const mark = current(), {reading, decision} = mark, {worth, truth, name, by_hand} = part();
  const marks = listed(), chosen = $("all").checked ? [mark, ...alike()] : [mark];
  highlight("parts", [view.number]);
  highlight("cases", chosen.map(each => marks.indexOf(each)));
  $("heading").textContent = `${student} · ${nameOf(part())}`;
  $("about").textContent = [`out of ${worth}`, mark.is_late && "late",
    mark.status !== "graded" && `status: ${mark.status}`].filter(Boolean).join(" · ");
  const facts = {
    [mark.is_open ? "Open because" : "Was open because"]: mark.doubt,
    "slr read": [reading.value, reading.source].filter(Boolean).join("   at "),
    "True value": truth,
    "slr gives": name && !by_hand && `${reading.points} of ${worth}: ${mark.verdict}`,
    "Score": !name && `${mark.points ?? "none"} of ${worth}. Its parts: ${mark.shares}`,
    "Feedback": !by_hand && mark.feedback.join("\n"),
    "You gave": decision && [decision.points, decision.comment].filter(Boolean).join(": "),
  };
  $("facts").replaceChildren(...Object.entries(facts).filter(([, text]) => text).flatMap(
    ([term, text]) => [make("dt", {}, term),
      make("dd", {className: term === "Open because" ? "open" : ""}, text)]));
  const choices = worth < 10 ? [...Array(Math.ceil(worth)).keys(), worth] : [0, worth];
  $("quick").replaceChildren(...choices.map(n => button(giving(() => n), "", String(n))));
  $("several").hidden = alike().length < 2;
  $("alike").textContent = `Give the same to all ${alike().length} in this group`;
  $("used").replaceChildren(...comments.map(used => make("option", {value: used.comment})));
  $("comments").replaceChildren(...comments.slice(0, COMMENT_KEYS.length).map((used, i) => button(
    () => reuse(used), "", make("kbd", {}, COMMENT_KEYS[i]), ` ${used.points}: ${used.comment}`)));
}

// A file as a list of pieces, with each output and figure after the line that made it.
function pieces(file) {
  const {task} = part();
  const output = file.output.filter(each => !task || !each.task || each.task === task);
  const made = Map.groupBy([...output, ...file.figures], each => each.place);
  const madeAt = place => {
    const found = made.get(place) ?? [];
    made.delete(place);
    return found.map(each => ({...each, kind: each.png ? "figure" : "output"}));
  };
  const lines = file.blocks.flatMap(({kind, cell, line, text}) => {
    if (kind === "prose") return [{kind, text}];
    return text.replace(/\n$/, "").split("\n").flatMap((text, i) => {
      const place = `${cell ? `${cell}, ` : ""}line ${line + i}`;
      return [{kind, cell, place, text, line: line + i}, ...madeAt(place)];
    });
  });
  return [...lines, ...[...made.keys()].flatMap(madeAt)];
}

// What bears on this mark. Where slr read no answer, the instructor must look through it all.
function excerpt(all, places) {
  if (part().by_hand) {
    const hasProse = all.some(piece => piece.kind === "prose");  // a script's is in its comments
    return hasProse ? all.filter(piece => ["prose", "figure"].includes(piece.kind)) : all;
  }
  if (!current().reading.place) return all;
  const spots = all.flatMap((piece, i) => places.includes(piece.place) ? [i] : []);
  return all.filter((_, i) => !spots.length || spots.some(at => Math.abs(at - i) <= CONTEXT));
}

function drawPiece({kind, text, png, line, place}, places) {
  if (kind === "figure") return make("img", {src: `data:image/png;base64,${png}`, alt: "A figure"});
  if (kind === "prose") return make("p", {className: kind}, text);
  if (kind === "output") return make("pre", {className: kind, tabIndex: -1}, text);
  const className = places.includes(place) ? "line here" : "line";
  return make("div", {className}, make("span", {}, String(line)), make("pre", {}, text));
}

function drawWork() {
  const {reading, places} = current(), page = document.createDocumentFragment();
  const read = work.files.filter(file => file.name === reading.file);
  for (const file of isWhole || !read.length ? work.files : read) {
    const here = read.length && !read.includes(file) ? [] : places;
    const all = pieces(file), shown = new Set(isWhole ? all : excerpt(all, here));
    page.append(make("h3", {}, file.name, shown.size < all.length ? " (in part)" : ""));
    let cell = "";
    for (const [i, piece] of all.entries()) {
      if (!shown.has(piece)) {
        if (shown.has(all[i - 1])) page.append(make("p", {className: "gap"}, "⋯"));
        continue;
      }
      if (piece.cell && piece.cell !== cell) page.append(make("p", {className: "cell"}, piece.cell));
      cell = piece.cell ?? cell;
      page.append(drawPiece(piece, here));
    }
  }
  if (!work.files.length) page.append(make("p", {className: "gap"}, "These results hold no work."));
  $("work").replaceChildren(page);
  $("work").scrollTop = 0;
  // In a script, the figure is what a person is most likely to be marking.
  $("work").querySelector(part().by_hand ? ".line + img, .output + img" : ".here")
    ?.scrollIntoView({block: "center"});
}

// ---- Keys: each with its name in the footer, if it has one

function agree() {
  if (part().by_hand && current().is_open) throw Error("slr has no mark here to agree with.");
  return give(String(current().points ?? ""), $("comment").value);
}

function toggleAll() {
  $("all").checked = !$("all").checked;
  drawMark();
}

function toggleWhole() {
  isWhole = !isWhole;
  drawWork();
}

const KEYS = {
  "Enter": [agree, "agree"],
  "f": [giving(() => part().worth), "full"],
  "h": [giving(() => part().worth / 2), "half"],
  "u": [undo, "undo"],
  "x": [() => give("", "", [current()]), "withdraw"],
  "v": [toggleWhole, "whole submission"],
  "s": [() => load(view.parts.length - 1, student), "whole score"],
  "n": [nextOpen, "next open"],
  "ArrowDown": [() => step(1), "student", "↑ ↓"], "j": [() => step(1)],
  "ArrowUp": [() => step(-1)], "k": [() => step(-1)],
  "ArrowLeft": [() => turn(-1)],
  "ArrowRight": [() => turn(1), "question", "← →"],
  "PageDown": [() => $("work").scrollBy(0, $("work").clientHeight * 0.8)],
  "PageUp": [() => $("work").scrollBy(0, $("work").clientHeight * -0.8)],
  "a": [toggleAll],
};
for (const [i, key] of [...COMMENT_KEYS].entries()) KEYS[key] = [() => reuse(comments[i])];
const FIELDS = {"c": "comment", "p": "points", "/": "find"};

document.onkeydown = event => {
  const {key, target} = event, isDigit = /^\d$/.test(key);
  if (key === "Escape") $("files").open = false;
  if (key === "Escape" || (key === "Enter" && target === $("find"))) return target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || !view) return;
  if (target.matches("input") || (key === "Enter" && target.matches("button, summary"))) return;
  // These only begin a number: on a part worth 10 or more, a second digit may follow.
  if (key === "." || (isDigit && part().worth >= 10)) return $("points").focus();
  const action = isDigit ? giving(() => key) : KEYS[key]?.[0];
  if (!action && !FIELDS[key]) return;
  event.preventDefault();
  if (!action) return $(FIELDS[key]).select();
  if (!event.repeat || key.startsWith("Arrow")) act(action);  // a held key must not mark a class
};

// Enter after a comment alone goes back to the keys, and the comment goes with the next points.
$("form").onsubmit = event => {
  event.preventDefault();
  document.activeElement.blur();
  const points = $("points").value.trim(), comment = $("comment").value;
  $("points").value = "";
  if (points) act(() => give(points, comment));
};
$("points").oninput = $("comment").oninput = () => { isTypedAhead = waiting.length > 0; };
$("all").onchange = drawMark;
$("find").oninput = () => act(() => {
  drawLists();
  return show(listed()[0] ?? current());
});
// After a click the keys must work as before, and Enter must not press that button again.
document.onclick = ({detail, target}) => {
  if (detail && target.closest("button, summary, #several")) document.activeElement.blur();
};
window.onfocus = () => act(refresh);  // another tab may have decided meanwhile
window.onbeforeunload = event => { if (waiting.length > 1) event.preventDefault(); };

$("keys").append(make("button", {disabled: true}, make("kbd", {}, "0–9"), " points"));
for (const [key, [action, name, sign]] of Object.entries(KEYS)) {
  if (name) $("keys").append(button(action, "", make("kbd", {}, sign ?? key), ` ${name}`));
}
act(refresh);
watch();
setInterval(watch, 1000);
