// Browses the tables: a list to filter, the chosen row, its source, its advice and its picture.
// The address holds all that the reader chose, as in #table/key?search=words&step=2, so that links, reloading and
// the back button work. A new row is a new entry in the history; a search, filter or step replaces the entry.
/* global byId, element, fileName, placeName, SourcePane, PicturePane */
/* global tables, keysOf, addressOf, byRank, badge, marksOf, badgesOf, excerpt */
/* exported browse */

const ROWS_AT_ONCE = 250;

const source = new SourcePane();
const picture = new PicturePane();
// `key` is null in an empty list; `index` is -1 then, and if no row has the key.
const view = {table: null, key: null, index: -1, step: 0, query: null, matches: [], listed: 0};

const placesOf = (table, row) => [row, ...table.related(row)];

// A row passes a filter if the chosen value is among its `values`.
const FILTERS = [
    {id: "tag", label: "Rule or kind", all: table => table.allTags, values: (table, row) => [table.tag(row)]},
    {id: "file", label: "File", all: () => "All files",
        values: (table, row) => placesOf(table, row).map(place => fileName(place.file))},
    {id: "trigger", label: "Trigger", all: () => "All triggers", values: (_, row) => [row.trigger]},
    {id: "mark", label: "Status", all: () => "Any status",
        values: (table, row) => [...marksOf(table, row), ...table.states(row)]},
];
const CONTROLS = ["search", ...FILTERS.map(({id}) => id)];

function choices() {
    return Object.fromEntries(CONTROLS.map(id => [id, byId(id).value]));
}

function recordAddress() {
    history.replaceState(null, "", addressOf(view.table, view.key, {...choices(), step: view.step && view.step + 1}));
}

function currentSteps() {
    const {table, index} = view;
    return table.steps && index >= 0 ? table.steps.of(table.rows[index]) : [];
}

function showStep(step) {
    const steps = currentSteps();
    view.step = step;
    const buttons = byId("steps").querySelectorAll("button");
    buttons.forEach((button, index) => (button.ariaCurrent = index === step ? "step" : null));
    buttons[step].scrollIntoView({block: "nearest"});
    byId("progress").textContent = `${view.table.steps.noun} ${step + 1} of ${steps.length}`;
    byId("back").ariaDisabled = step === 0;
    byId("forward").ariaDisabled = step === steps.length - 1;
    source.show(steps[step]);
    picture.showStep(step);
}

function goToStep(step) {
    if (!currentSteps()[step])
        return;
    showStep(step);
    recordAddress();
}

function stepList(steps) {
    return steps.length > 0 && element("ol", {id: "steps"}, steps.map((step, index) =>
        element("li", {}, element("button", {onclick: () => goToStep(index)}, view.table.steps.entry(step)))));
}

function rowAddress(index) {
    return addressOf(view.table, keysOf(view.table)[index], choices());
}

function markChosen() {
    byId("list").querySelectorAll("a").forEach((entry, position) => {
        entry.ariaCurrent = view.matches[position] === view.index ? "true" : null;
        if (entry.ariaCurrent)
            entry.scrollIntoView({block: "nearest"});
    });
}

function rowHead(table, row, ...more) {
    return element("span", {className: "row-head"}, badge(table.tone(row), table.tag(row)), badgesOf(table, row),
        element("span", {className: "where"}, row.line > 0 && placeName(row), more));
}

function listUpTo(count) {
    const {table, matches} = view;
    for (; view.listed < Math.min(count, matches.length); view.listed++) {
        const row = table.rows[matches[view.listed]];
        byId("list").append(element("li", {}, element("a", {href: rowAddress(matches[view.listed])},
            rowHead(table, row), element("span", {className: "row-text"}, table.text(row)),
            excerpt(table.code(row)))));
    }
    byId("more").hidden = view.listed === matches.length;
}

const searchTexts = new Map();

function searchText(table, row) {
    if (!searchTexts.has(row)) {
        const places = placesOf(table, row).flatMap(place =>
            [placeName(place), place.message, place.function, place.callee, place.fingerprint]);
        const texts = new Set([table.tag(row), table.text(row), table.code(row), ...marksOf(table, row), ...places]);
        searchTexts.set(row, [...texts].join(" ").toLowerCase());
    }
    return searchTexts.get(row);
}

function filter() {
    const {table} = view;
    const chosen = choices();
    const words = chosen.search.toLowerCase().split(/\s+/).filter(Boolean);
    const isWanted = row => FILTERS.every(({id, values}) => !chosen[id] || values(table, row).includes(chosen[id])) &&
        words.every(word => searchText(table, row).includes(word));
    view.query = addressOf(table, null, chosen);
    view.matches = byRank(table, [...table.rows.keys()].filter(index => isWanted(table.rows[index])));
    view.listed = 0;
    byId("list").replaceChildren();
    byId("count").textContent = `${view.matches.length} of ${table.rows.length}`;
    listUpTo(ROWS_AT_ONCE);
}

function onChoice() {
    filter();
    markChosen();
    recordAddress();
}

// A value from an older report's address stays a choice, so that the reader sees why nothing matches.
function fillChoices({id, all, values}, chosen) {
    const {table} = view;
    const counts = new Map(chosen ? [[chosen, 0]] : []);
    for (const row of table.rows)
        for (const value of new Set(values(table, row).filter(Boolean)))
            counts.set(value, (counts.get(value) || 0) + 1);
    byId(id).replaceChildren(new Option(all(table), ""),
        ...[...counts.keys()].sort().map(value => new Option(`${value} (${counts.get(value)})`, value)));
    byId(id).value = chosen;
    byId(id).hidden = counts.size === 0;
}

function showTable(table, chosen) {
    view.table = table;
    for (const tab of byId("tabs").children)
        tab.ariaCurrent = tab.hash === `#${table.id}` ? "page" : null;
    byId("search").value = chosen.search;
    FILTERS.forEach(each => fillChoices(each, chosen[each.id]));
    filter();
}

function absence({table, key}) {
    if (key === null)
        return element("h2", {}, `No ${table.title.toLowerCase()}${table.rows.length > 0 ? " match" : ""}.`);
    return [element("h2", {}, `This ${table.noun} is gone from the report.`),
        element("p", {className: "where"}, key), table.whyGone && element("p", {}, table.whyGone(key))];
}

function fill(id, ...children) {
    byId(id).replaceChildren(...children.flat(Infinity).filter(Boolean));
    byId(id).scrollTop = 0;
}

function showRow(key, step) {
    const {table} = view;
    Object.assign(view, {key, index: keysOf(table).indexOf(key), step: 0});
    const row = table.rows[view.index];
    const steps = currentSteps();
    fill("details", !row ? absence(view) : [
        element("div", {}, element("p", {}, rowHead(table, row, row.trigger && `, trigger: ${row.trigger}`)),
            element("h2", {}, table.text(row)), table.details(row)), stepList(steps)]);
    fill("advice", row && table.advice(row));
    picture.load(row && row.picture);
    source.root.hidden = !row;
    byId("stepper").hidden = steps.length === 0;
    byId("side").hidden = picture.root.hidden && !byId("advice").hasChildNodes();
    listUpTo(view.matches.indexOf(view.index) + 1);
    markChosen();
    if (steps.length > 0)
        showStep(steps[step] ? step : 0);
    else if (row)
        source.show(row);
}

function decoded(text) {
    try {
        return decodeURIComponent(text);
    } catch (malformed) {
        return text;
    }
}

function followAddress() {
    const [, id, key, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)$/);
    const parameters = new URLSearchParams(query);
    const chosen = Object.fromEntries(CONTROLS.map(name => [name, parameters.get(name) || ""]));
    const table = tables.get(id) || [...tables.values()].find(each => !each.isOptional || each.rows.length > 0);
    const focused = document.activeElement;
    if (addressOf(table, null, chosen) !== view.query)
        showTable(table, chosen);
    const first = view.matches.length > 0 ? keysOf(table)[view.matches[0]] : null;
    showRow(key ? decoded(key) : first, Number(parameters.get("step")) - 1);
    // A link that was followed by keyboard may be gone now.
    if (!focused.isConnected)
        byId("details").focus();
}

// The next key may come before a hashchange event would.
function openMatch(position) {
    if (!(position in view.matches) || view.matches[position] === view.index)
        return;
    history.pushState(null, "", rowAddress(view.matches[position]));
    followAddress();
}

function onSearchKey(event) {
    if (event.isComposing || (event.key !== "Escape" && (event.key !== "Enter" || view.matches.length === 0)))
        return;
    // Escape would empty the box.
    event.preventDefault();
    if (event.key === "Enter")
        openMatch(0);
    byId("details").focus();
}

function onKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey || event.target.id === "search")
        return;
    const position = view.matches.indexOf(view.index);
    const actions = {"/": () => byId("search").focus(), j: () => openMatch(position + 1),
        k: () => openMatch(position - 1), n: () => goToStep(view.step + 1), p: () => goToStep(view.step - 1)};
    // In the source and the picture, the arrows scroll.
    if (!event.target.matches(".code, .drawing"))
        Object.assign(actions, {ArrowRight: actions.n, ArrowLeft: actions.p});
    if (actions[event.key]) {
        event.preventDefault();
        actions[event.key]();
    }
}

function buildPanes() {
    const key = name => element("kbd", {}, name);
    const stepButton = (id, text, by) => element("button", {id, onclick: () => goToStep(view.step + by)}, text);
    byId("main").append(
        element("section", {id: "index"},
            element("div", {className: "filters"},
                element("input", {id: "search", type: "search", placeholder: "Search", ariaLabel: "Search",
                    autocomplete: "off", oninput: onChoice, onkeydown: onSearchKey}),
                element("span", {id: "count", ariaLive: "polite"}),
                FILTERS.map(({id, label}) =>
                    element("select", {id, ariaLabel: label, autocomplete: "off", onchange: onChoice}))),
            element("div", {className: "rows"}, element("ul", {id: "list"}),
                element("button", {id: "more", onclick: () => listUpTo(view.listed + ROWS_AT_ONCE)}, "Show more")),
            element("p", {className: "legend"}, key("/"), " search ", key("j"), key("k"), " row ",
                key("n"), key("p"), " step")),
        element("div", {id: "middle"},
            element("div", {id: "stepper"}, stepButton("back", "\u2190 Back", -1),
                stepButton("forward", "Next \u2192", 1), element("span", {id: "progress", ariaLive: "polite"})),
            element("section", {id: "details", className: "prose", tabIndex: -1}), source.root),
        element("aside", {id: "side"}, element("section", {id: "advice", className: "prose"}), picture.root));
}

// An empty table that `isOptional` has no tab, but a link into it still says that its row is gone.
function browse() {
    for (const {id, title, rows, isOptional} of tables.values())
        if (!isOptional || rows.length > 0)
            byId("tabs").append(element("a", {href: `#${id}`}, `${title} `,
                element("span", {className: "total"}, String(rows.length))));
    buildPanes();
    addEventListener("hashchange", followAddress);
    addEventListener("keydown", onKey);
    followAddress();
}
