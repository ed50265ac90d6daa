// Tables whose rows have places, and links to those rows.
//
// A table has an `id`, a `title`, a `noun` for one row, its `rows`, and these functions of a row:
//   tag, tone, text  what the list shows
//   code             a line of source that tells rows of one text apart
//   details, advice  what is shown above the source, and beside it
//   marks            words that make it stand out; false ones are dropped
//   states           more words for the filter by mark, which are not shown
//   related          other places that the search and the filter by file find it by
//   identity         what tells it from the others in its file, and outlasts edits; or a `fingerprint` in the row
//   rank             lower ones are listed first
// With `steps`, the reader steps through the places `of` a row, each called a `noun` and shown as an `entry`.
/* global element, fileName, placeName */
/* exported tables, addTable, keysOf, addressOf, byRank, badge, marksOf, badgesOf, excerpt */
/* exported link, stepLink, linkList, noteLinks */

const LINKS_IN_A_NOTE = 4;

const tables = new Map();

function addTable(table) {
    tables.set(table.id, {allTags: "All kinds", details: () => null, advice: () => null, marks: () => [],
        states: () => [], code: () => "", related: () => [], identity: table.text, rank: () => 0, ...table});
}

// A key has no line or position in it, so that a link holds in the next report.
function keysOf(table) {
    const counts = new Map();
    const keyOf = row => {
        const name = `${fileName(row.file)}:${table.identity(row)}`;
        counts.set(name, (counts.get(name) || 0) + 1);
        return `${name}:${counts.get(name)}`;
    };
    table.keys = table.keys || table.rows.map(row => row.fingerprint || keyOf(row));
    return table.keys;
}

// `key` may be null. Empty parameters are left out.
function addressOf(table, key, parameters = {}) {
    const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
    const row = key === null ? "" : `/${encodeURIComponent(key).replace(/%3A/g, ":").replace(/%2F/g, "/")}`;
    return `#${table.id}${row}${query && "?"}${query}`;
}

function byRank(table, indexes) {
    return [...indexes].sort((a, b) => table.rank(table.rows[a]) - table.rank(table.rows[b]) || a - b);
}

function badge(tone, text) {
    return element("span", {className: `tag ${tone}`}, text);
}

function marksOf(table, row) {
    return table.marks(row).filter(Boolean);
}

function badgesOf(table, row) {
    return marksOf(table, row).map(mark => [badge(`mark warn ${mark}`, mark), " "]);
}

function excerpt(code) {
    return code && element("code", {className: "excerpt", title: code}, code);
}

function link(id, index, ...children) {
    const table = tables.get(id);
    return element("a", {href: addressOf(table, keysOf(table)[index])}, children);
}

function stepLink(id, index, step, ...children) {
    const table = tables.get(id);
    return element("a", {href: addressOf(table, keysOf(table)[index], {step: step + 1})}, children);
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
    const item = (row, index) => element("li", {}, badgesOf(table, row), link(id, index, placeName(row)), " ",
        table.text(row), excerpt(table.code(row)));
    return indexes.length > 0 && [element("h3", {}, heading),
        element("ul", {}, byRank(table, indexes).map(index => item(table.rows[index], index)))];
}
