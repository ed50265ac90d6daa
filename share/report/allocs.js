// The tables of `gimlet allocs`.
/* global data, element, counted, setTitle, addNote, addNotice, link, linkList, findingsTable, browseFindings */

const indexesWhere = (rows, isWanted) => [...rows.keys()].filter(index => isWanted(rows[index]));

// A type is shown at its first site.
const typesByName = new Map();
data.sites.forEach(({type, file, line}, index) => {
    if (type === null)
        return;
    if (!typesByName.has(type))
        typesByName.set(type, {type, file, line, sites: []});
    typesByName.get(type).sites.push(index);
});
const types = [...typesByName.values()].sort((a, b) => b.sites.length - a.sites.length);

function wrappersNamed(name) {
    return indexesWhere(data.wrappers, wrapper => wrapper.function === name);
}

function contents(site) {
    return site.parts.join(", ") || site.type || "no known type";
}

const typesTable = {
    id: "types", title: "Types", noun: "type", rows: types, tone: () => "good",
    tag: row => [...new Set(row.sites.map(index => data.sites[index].shape))].sort().join(", "),
    text: row => `${row.type} (${counted(row.sites.length, "site")})`,
    identity: row => row.type,
    related: row => row.sites.map(index => data.sites[index]),
    details: row => linkList("Allocated at", "sites", row.sites),
};

const sitesTable = {
    id: "sites", title: "Sites", noun: "site", allTags: "All shapes", rows: data.sites, tag: row => row.shape,
    tone: row => (row.type === null ? "warn" : "good"),
    text: row => `${contents(row)}, from ${row.allocator} in ${row.function}`,
    details: row => [
        element("p", {}, `Evidence: ${row.evidence}`),
        row.type !== null && element("p", {}, "Type: ",
            link("types", types.indexOf(typesByName.get(row.type)), row.type),
            row.spelling && row.spelling !== row.type && `, written ${row.spelling}`),
        linkList("Wrappers of that name", "wrappers", wrappersNamed(row.allocator)),
    ],
};

const wrappersTable = {
    id: "wrappers", title: "Wrappers", noun: "wrapper", allTags: "All allocators", rows: data.wrappers,
    tag: row => row.wraps, tone: () => "plain",
    text: row => `${row.function} (size: ${row.size})`,
    details: row => [
        linkList("Wraps", "wrappers", wrappersNamed(row.wraps)),
        linkList("Wrapped by", "wrappers", indexesWhere(data.wrappers, other => other.wraps === row.function)),
        linkList("Sites that call a wrapper of this name", "sites",
            indexesWhere(data.sites, site => site.allocator === row.function)),
    ],
};

data.sites.forEach((row, index) =>
    addNote(row, sitesTable.tone(row), () => [link("sites", index, row.shape), " ", contents(row)]));
data.wrappers.forEach((row, index) =>
    addNote(row, "plain", () => [link("wrappers", index, "wrapper"), ` of ${row.wraps}, size: ${row.size}`]));

// With --profile. A type is shown at its first site, so the rest has a bar and no row.
const heap = data.heap || [];
const heapRows = heap.filter(row => row.type !== null).map(row => ({...row, ...row.sites[0]}));
const heapPeak = heap.reduce((sum, row) => sum + row.peak_bytes, 0);
const isAt = (row, places) => places.some(place => place.file === row.file && place.line === row.line);
const grouped = count => count.toLocaleString("en");

// The rows that have a type come first in `heap`, so their indexes are those of `heapRows`.
function heapChart(chosen) {
    const line = (cell, ...cells) => element("tr", {}, cells.map(content => element(cell, {}, content)));
    const bar = (row, index) => line("td",
        row.type === null ? "(no type)"
            : element(row.type === chosen.type ? "strong" : "span", {}, link("heap", index, row.type)),
        element("progress", {max: heapPeak || 1, value: row.peak_bytes}),
        grouped(row.peak_bytes), grouped(row.leaked_bytes), grouped(row.allocations));
    return element("table", {className: "chart"},
        line("th", "Type", "Share of the peak", "Peak bytes", "Leaked bytes", "Allocations"), heap.map(bar));
}

const heapTable = {
    id: "heap", title: "Heap", noun: "type", rows: heapRows, tag: row => (row.pool ? "pool" : "type"),
    tone: row => (row.pool ? "plain" : "good"),
    text: row => `${row.type} (${grouped(row.peak_bytes)} bytes at the peak)`,
    identity: row => row.type,
    related: row => row.sites,
    details: row => [
        heapChart(row),
        linkList("Allocated at", "sites", indexesWhere(data.sites, site => isAt(site, row.sites))),
    ],
};

if (data.heap) {
    addNotice(`${data.heapSummary}.`);
    data.contradictions.forEach(row => addNote(row, "bad", () => [`Recorded: ${row.message}`]));
}

setTitle("gimlet allocs");
browseFindings([findingsTable, ...(data.heap ? [heapTable] : []), typesTable, sitesTable, wrappersTable]);
