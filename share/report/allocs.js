// The tables of `gimlet allocs`.
/* global data, element, counted, setTitle, addNote, link, linkList, findingsTable, browseFindings */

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

setTitle("gimlet allocs");
browseFindings([findingsTable, typesTable, sitesTable, wrappersTable]);
