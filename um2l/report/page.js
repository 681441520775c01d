// Looks items up in the page's data (see lookup.py). Users' text is only ever set as textContent.
"use strict";

const MATCHES_SHOWN = 50, PAIRS_SHOWN = 5, SNIPPET = 70;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const search = byId("search"), matches = byId("matches");

function make(tag, attributes, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (typeof content[0] === "string") element.textContent = content.shift();
  for (const child of content) if (child) element.appendChild(child);
  return element;
}

const cut = (text) => (text.length > SNIPPET ? text.slice(0, SNIPPET - 1) + "…" : text);
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const soft = (text, tag = "span") => make(tag, { class: "soft" }, text);

function label(item) {
  const [id, side, values] = data.cards[item];
  const table = data.headings.length > 1 ? [" (first table)", " (second table)"][side] : "";
  return [id, values[data.caption]].filter(Boolean).map(cut).join(" · ") + table;
}

function percent(chance) {
  if (chance > 0.995) return ">99%";
  return chance < 0.0001 ? "<0.01%" : `${Number((100 * chance).toPrecision(2))}%`;
}

function factor(logOdds) {
  const times = Math.exp(Math.abs(logOdds));
  const size = times > 1e6 ? "over a million" : Number(times.toPrecision(times < 1.1 ? 3 : 2));
  return `${logOdds > 0 ? "×" : "÷"} ${size.toLocaleString("en")}`;
}

// Searching

let index, active = -1;

function find(query) {
  index ??= Object.entries(data.cards).map(([item, [id, , values]]) => ({
    item,
    id: fold(id),
    caption: fold(values[data.caption] ?? ""),
    text: fold([id, ...values].join("\n")),
  }));
  const words = query.split(/\s+/);
  const rank = ({ id, caption }) =>
    [id === query, id.startsWith(query), caption.includes(query), true].indexOf(true);
  const found = index.filter(({ text }) => words.every((word) => text.includes(word)));
  return found.sort((a, b) => rank(a) - rank(b)).map(({ item }) => item);
}

function matchingValue(item, word) {
  const [, side, values] = data.cards[item];
  const at = values.findIndex((value) => fold(value).includes(word));
  if (at < 0 || fold(label(item)).includes(word)) return null;
  const start = Math.max(0, fold(values[at]).indexOf(word) - SNIPPET / 2);
  return soft(`${data.headings[side][at]}: ${start ? "…" : ""}${cut(values[at].slice(start))}`);
}

function list(items, word) {
  matches.replaceChildren(...items.map((item) =>
    make("li", { role: "option", id: `match-${item}`, "data-match": item },
      make("span", {}, label(item)), matchingValue(item, word))));
  matches.hidden = !items.length;
  search.setAttribute("aria-expanded", items.length > 0);
  activate(-1);
}

function activate(place) {
  active = place;
  [...matches.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
  const option = matches.children[place];
  if (!option) return search.removeAttribute("aria-activedescendant");
  search.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function suggest() {
  const query = fold(search.value).trim(), found = query ? find(query) : [];
  list(found.slice(0, MATCHES_SHOWN), query.split(/\s+/)[0]);
  const count = found.length.toLocaleString("en");
  byId("found").textContent =
    !query ? ""
    : found.length > MATCHES_SHOWN ? `The first ${MATCHES_SHOWN} of ${count} matches.`
    : ["No item matches.", "One item matches."][found.length] ?? `${count} items match.`;
}

search.addEventListener("input", suggest);
search.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    if (matches.hidden) suggest();
    const count = matches.children.length;
    if (count) activate((event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) + count - 1) % count);
  } else if (event.key === "Enter") {
    if (matches.hidden) suggest();
    if (!matches.hidden) go(matches.children[Math.max(active, 0)].dataset.match);
  } else if (event.key === "Escape") {
    if (matches.hidden) search.value = byId("found").textContent = "";
    list([]);
  } else if (event.key === "Tab") {
    list([]);
  }
});
// Closing the list on blur instead would move the page between a press and its click.
document.addEventListener("click", (event) => {
  const option = event.target.closest("[data-match]");
  if (option) go(option.dataset.match);
  else if (event.target.closest("a")?.hash === location.hash) follow();
  else if (!event.target.closest("#search, #matches")) list([]);
});

// Showing an item

function barName(name, items) {
  const at = data.headings[0].indexOf(name);
  if (at < 0) return name;
  const [first, second] = items.map((item) => data.cards[item][2][at] || "blank");
  if (first.length + second.length > SNIPPET / 2) return name;
  return `${name}: ${first === second ? "both" : `${first} and`} ${second}`;
}

function chart(items, bars, chance) {
  const longest = Math.max(3, ...bars.map(([, size]) => Math.abs(size)));
  const line = (name, middle, value, kind = "") =>
    [make("span", { class: kind }, name), middle, make("span", { class: `value ${kind}` }, value)];
  const sides = make("div", { class: "sides" }, make("span", {}, "against"), make("span", {}, "for"));
  return make("div", { class: "bars evidence" },
    ...line("A typical pair", sides, percent(1 / (1 + Math.exp(-data.start)))),
    ...bars.flatMap(([name, size]) => {
      const fill = make("div", { class: `fill ${size > 0 ? "for" : "against"}`, "data-size": size });
      fill.style.width = `${(50 * Math.abs(size)) / longest}%`;
      const track = make("div", { class: "track" }, fill);
      return line(barName(data.phrases[name], items), track, factor(size));
    }),
    ...line("Chance of a link", make("span", {}), percent(chance), "total"));
}

function sideBySide(items) {
  const cards = items.map((item) => data.cards[item]);
  const rows = data.headings[0].map((_, at) => {
    const names = new Set(cards.map(([, side]) => data.headings[side][at]).filter(Boolean));
    return make("tr", {}, make("th", { scope: "row" }, [...names].join(" / ")),
      ...cards.map(([, , values]) => make("td", {}, cut(values[at]))));
  });
  const heads = cards.map(([id]) => make("th", { scope: "col" }, cut(id)));
  return rows.length && make("table", {},
    make("thead", {}, make("tr", {}, make("td", {}), ...heads)), make("tbody", {}, ...rows));
}

function pair(item, [other, reason, alike, apart, network, chance, bars]) {
  const [alikeIn, apartIn, shared] = [alike, apart, network].map((at) => data.phrases[at]);
  const brief = [`Reason ${reason + 1}`, alikeIn && `alike in ${alikeIn}`, shared];
  const summary = make("summary", {},
    make("span", {}, make("strong", {}, label(other)), soft(brief.filter(Boolean).join(" · "))),
    chance !== null && make("span", { class: "value" }, percent(chance)));
  const why = make("div", { class: "why halves" },
    make("div", {},
      make("p", {}, `The likeliest reason: ${data.reasons[reason]}.`),
      apartIn && data.start === null && make("p", {}, `They are apart in ${apartIn}.`),
      data.start !== null && chart([item, other], bars, chance),
      data.start !== null && soft("Each bar multiplies or divides the odds of a link.", "p")),
    make("div", {}, sideBySide([item, other]),
      make("a", { class: "item", href: `#item-${other}` }, `Look up ${label(other)}`)));
  return make("details", { class: "pair", "data-other": other }, summary, why);
}

function pairs(name, title, item, rows) {
  const add = (some) => some.map((row) => block.appendChild(pair(item, row)));
  const block = make("div", { id: name }, make("h4", {}, title), !rows.length && soft("None.", "p"));
  add(rows.slice(0, PAIRS_SHOWN));
  if (rows.length > PAIRS_SHOWN) {
    const more = block.appendChild(make("button", {}, `Show ${rows.length - PAIRS_SHOWN} more`));
    more.addEventListener("click", () => {
      add(rows.slice(PAIRS_SHOWN))[0].firstChild.focus();
      more.remove();
    });
  }
  return block;
}

function listing(item) {
  if (!data.listings[item]) {
    return [soft("This page has no room for who is like this item: ask um2l neighbors.", "p")];
  }
  const [alike, suggested, known, count] = data.listings[item];
  const some = known.length < count ? `${known.length} of ` : "";
  const blocks = [
    soft(`Open a row to see why.${data.hasLinks ? " Its figure is the chance of a link." : ""}`, "p"),
    pairs("alike", "Most like it", item, alike),
  ];
  if (!data.hasLinks) return blocks;
  return [...blocks,
    pairs("suggested", "Suggested links", item, suggested),
    pairs("known", `Known links (${some}${count.toLocaleString("en")})`, item, known)];
}

function show(item) {
  const [, side, values, groups] = data.cards[item];
  const field = (name, ...content) => make("div", {}, make("dt", {}, name), make("dd", {}, ...content));
  const fields = data.headings[side].map((name, at) => name !== null && field(name, values[at] || "(blank)"));
  const memberships = groups.map((at) =>
    make("a", { class: "item", href: `#reason-${at + 1}` }, `Reason ${at + 1}: ${data.reasons[at]}`));
  const heading = make("h3", { tabindex: -1 }, label(item));
  byId("item").replaceChildren(heading,
    make("dl", { class: "values" }, ...fields, groups.length && field("groups", ...memberships)),
    ...listing(item));
  for (const dot of document.querySelectorAll("[data-item]")) {
    dot.classList.toggle("chosen", dot.dataset.item === item);
  }
  list([]);
  byId("found").textContent = "";
  heading.focus({ preventScroll: true });
  byId("lookup").scrollIntoView();
}

// The item is in the address, so that Back, reloading and bookmarks work.
function follow() {
  const item = location.hash.match(/^#item-(\d+)$/)?.[1];
  if (item in data.cards) show(item);
}

function go(item) {
  if (location.hash === `#item-${item}`) follow();
  else location.hash = `item-${item}`;
}

addEventListener("hashchange", follow);
follow();

// A dot is too small for a finger, so the whole map answers with the nearest one.
for (const map of document.querySelectorAll(".map")) {
  map.addEventListener("click", ({ clientX, clientY }) => {
    const gaps = [...map.querySelectorAll("[data-item]")].map((dot) => {
      const { x, y, width, height } = dot.getBoundingClientRect();
      return [Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY), dot.dataset.item];
    });
    const [gap, item] = gaps.sort(([a], [b]) => a - b)[0];
    if (gap < 22 && item in data.cards) go(item);
  });
}
