// Browses tables whose rows have places: a list to filter, the chosen row, its source and its picture.
// A table has an id, a title, rows, and functions of a row: tag, tone, text and details.
// The address is #table/row, so that links, bookmarks and the back button work.
/* global data, byId, element, counted, addNotice, fileName, placeName, addNote, SourcePane, PicturePane */
/* exported link, linkList, noteLinks, browse */

const ROWS_AT_ONCE = 250;
const LINKS_IN_A_NOTE = 4;

const source = new SourcePane();
const picture = new PicturePane();
const tables = new Map();
const view = {table: null, index: null, matches: [], listed: 0, step: 0};

function link(table, index, ...children) {
    return element("a", {href: `#${table}/${index}`}, children);
}

// Links to rows by their places. The last link leads to the row that lists the rest.
function noteLinks(table, indexes, restTable, restIndex) {
    const links = indexes.slice(0, LINKS_IN_A_NOTE).map(index =>
        link(table, index, placeName(tables.get(table).rows[index])));
    if (indexes.length > links.length)
        links.push(link(restTable, restIndex, `${indexes.length - links.length} more`));
    return links.map((made, position) => [position > 0 && ", ", made]);
}

function linkList(heading, id, indexes) {
    const table = tables.get(id);
    return indexes.length > 0 && [element("h3", {}, heading), element("ul", {}, indexes.map(index =>
        element("li", {}, link(id, index, placeName(table.rows[index])), " ", table.text(table.rows[index]))))];
}

function showStep(step) {
    const path = view.index === null ? null : view.table.rows[view.index].path;
    if (!path || step < 0 || step >= path.length)
        return;
    view.step = step;
    const buttons = byId("steps").querySelectorAll("button");
    buttons.forEach((button, index) => (button.ariaCurrent = index === step ? "step" : null));
    buttons[step].scrollIntoView({block: "nearest"});
    byId("progress").textContent = `Step ${step + 1} of ${path.length}`;
    byId("back").ariaDisabled = step === 0;
    byId("forward").ariaDisabled = step === path.length - 1;
    source.show(path[step]);
    picture.showStep(step);
}

function pathDetails(finding) {
    const button = (id, text, by) => element("button", {id, onclick: () => showStep(view.step + by)}, text);
    return finding.path.length > 0 && [
        element("div", {className: "stepper"}, button("back", "\u2190 Back", -1),
            button("forward", "Next \u2192", 1), element("span", {id: "progress", ariaLive: "polite"})),
        element("ol", {id: "steps"}, finding.path.map((step, index) =>
            element("li", {}, element("button", {onclick: () => showStep(index)},
                element("span", {}, step.message), element("span", {className: "where"}, placeName(step)))))),
    ];
}

function tagOf(table, row) {
    return element("span", {className: `tag ${table.tone(row)}`}, table.tag(row));
}

function markChosen() {
    for (const entry of byId("list").querySelectorAll("a")) {
        entry.ariaCurrent = entry.hash === `#${view.table.id}/${view.index}` ? "true" : null;
        if (entry.ariaCurrent)
            entry.scrollIntoView({block: "nearest"});
    }
}

function listUpTo(count) {
    const {table, matches} = view;
    for (; view.listed < Math.min(count, matches.length); view.listed++) {
        const row = table.rows[matches[view.listed]];
        byId("list").append(element("li", {}, link(table.id, matches[view.listed],
            element("span", {className: "row-head"}, tagOf(table, row),
                element("span", {className: "where"}, row.line > 0 && placeName(row))),
            element("span", {className: "row-text"}, table.text(row)))));
    }
    byId("more").hidden = view.listed === matches.length;
}

function filter() {
    const {table} = view;
    const [tag, file, trigger] = ["tag", "file", "trigger"].map(id => byId(id).value);
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const isFound = row => {
        const steps = (row.path || []).map(step => step.message);
        const text = [table.tag(row), placeName(row), table.text(row), ...steps].join(" ").toLowerCase();
        return words.every(word => text.includes(word));
    };
    view.matches = [...table.rows.keys()].filter(index => {
        const row = table.rows[index];
        return (!tag || table.tag(row) === tag) && (!file || String(row.file) === file) &&
            (!trigger || row.trigger === trigger) && isFound(row);
    });
    view.listed = 0;
    byId("list").replaceChildren();
    byId("count").textContent = `${view.matches.length} of ${table.rows.length}`;
    listUpTo(ROWS_AT_ONCE);
    markChosen();
}

function fillChoices(id, everything, values, name) {
    const counts = new Map();
    for (const value of values)
        counts.set(value, (counts.get(value) || 0) + 1);
    const sorted = [...counts.keys()].sort((a, b) => name(a).localeCompare(name(b)));
    byId(id).replaceChildren(new Option(everything, ""),
        ...sorted.map(value => new Option(`${name(value)} (${counts.get(value)})`, value)));
}

function showTable(table) {
    view.table = table;
    for (const tab of byId("tabs").children)
        tab.ariaCurrent = tab.hash === `#${table.id}` ? "page" : null;
    byId("search").value = "";
    fillChoices("tag", table.allTags || "All kinds", table.rows.map(table.tag), String);
    fillChoices("file", "All files", table.rows.map(row => row.file), fileName);
    const triggers = table.rows.map(row => row.trigger).filter(Boolean);
    fillChoices("trigger", "All triggers", triggers, String);
    byId("trigger").hidden = triggers.length === 0;
    filter();
}

function showRow(index) {
    const {table} = view;
    const row = table.rows[index];
    view.index = row ? index : null;
    source.root.hidden = !row;
    picture.load(row && row.picture);
    if (!row) {
        byId("details").replaceChildren(element("h2", {}, `No ${table.title.toLowerCase()}.`));
        return;
    }
    byId("details").replaceChildren(element("div", {},
        element("p", {}, tagOf(table, row), " ", element("span", {className: "where"}, row.line > 0 && placeName(row),
            row.trigger && `, trigger: ${row.trigger}`)),
        element("h2", {}, table.text(row)), table.details(row, index)));
    listUpTo(view.matches.indexOf(index) + 1);
    markChosen();
    source.show(row);
    showStep(0);
}

function followAddress() {
    const [id, index] = location.hash.slice(1).split("/");
    const table = tables.get(id) || tables.get("findings");
    const focused = document.activeElement;
    if (table !== view.table)
        showTable(table);
    showRow(table.rows[Number(index)] ? Number(index) : 0);
    // A link that was followed by keyboard may be gone now.
    if (!focused.isConnected)
        byId("details").focus();
}

function moveInList(by) {
    const index = view.matches[view.matches.indexOf(view.index) + by];
    if (index !== undefined)
        location.hash = `${view.table.id}/${index}`;
}

function onKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey)
        return;
    if (event.target.matches("input, select")) {
        if (event.key === "Enter" && event.target.id === "search" && view.matches.length > 0) {
            location.hash = `${view.table.id}/${view.matches[0]}`;
            byId("details").focus();
        }
        return;
    }
    const actions = {"/": () => byId("search").focus(), j: () => moveInList(1), k: () => moveInList(-1),
        n: () => showStep(view.step + 1), p: () => showStep(view.step - 1)};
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
    byId("main").append(
        element("section", {id: "index"},
            element("div", {className: "filters"},
                element("input", {id: "search", type: "search", placeholder: "Search", ariaLabel: "Search",
                    oninput: filter}),
                element("span", {id: "count", ariaLive: "polite"}),
                element("select", {id: "tag", ariaLabel: "Rule or kind", onchange: filter}),
                element("select", {id: "file", ariaLabel: "File", onchange: filter}),
                element("select", {id: "trigger", ariaLabel: "Trigger", onchange: filter})),
            element("div", {className: "rows"}, element("ul", {id: "list"}),
                element("button", {id: "more", onclick: () => listUpTo(view.listed + ROWS_AT_ONCE)}, "Show more")),
            element("p", {className: "legend"}, key("/"), " search ", key("j"), key("k"), " row ",
                key("n"), key("p"), " step")),
        element("div", {id: "middle"}, element("section", {id: "details", tabIndex: -1}), source.root),
        picture.root);
}

function fileState({text, isBinary}) {
    if (isBinary)
        return "machine code";
    return text === null ? "missing" : "embedded";
}

function browse(ownTables) {
    const findings = {id: "findings", title: "Findings", allTags: "All rules", rows: data.findings,
        tag: row => row.rule, tone: row => (row.trigger === "internal" ? "warn" : "bad"), text: row => row.message,
        details: pathDetails};
    const files = {id: "files", title: "Files", rows: data.files.map((_, file) => ({file, line: 0})),
        tag: row => fileState(data.files[row.file]), tone: () => "plain",
        text: row => fileName(row.file), details: () => null};
    for (const table of [findings, ...ownTables, files]) {
        tables.set(table.id, table);
        byId("tabs").append(element("a", {href: `#${table.id}`}, `${table.title} `,
            element("span", {className: "total"}, String(table.rows.length))));
    }
    data.findings.forEach((finding, index) =>
        addNote(finding, findings.tone(finding), () => [link("findings", index, finding.rule), " ", finding.message]));
    if (data.failed.length > 0)
        addNotice(`Incomplete: ${counted(data.failed.length, "input")} could not be analysed, so findings may ` +
            `be missing or wrong: ${data.failed.join(", ")}`);
    data.warnings.forEach(message => addNotice(`Warning: ${message}`));
    if (data.suppressed.comment + data.suppressed.baseline > 0)
        addNotice(`Suppressed findings: ${data.suppressed.comment} by comments, ` +
            `${data.suppressed.baseline} by the baseline.`);
    if (data.whyNoPictures)
        addNotice(`This report has no pictures: ${data.whyNoPictures}`);
    buildPanes();
    addEventListener("hashchange", followAddress);
    addEventListener("keydown", onKey);
    followAddress();
}
