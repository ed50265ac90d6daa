// The tables of `gimlet throws`.
/* global data, element, counted, setTitle, addNotice, placeName, addNote, link, linkList, noteLinks, browse */

const exportsOf = data.throws.map(() => []);
data.exports.forEach((row, index) => row.throws.forEach(id => exportsOf[id].push(index)));
data.throws.forEach((row, index) => (row.exports = exportsOf[index]));

function fate(row) {
    if (row.aborts.length > 0)
        return "aborts";
    if (row.exports.length > 0)
        return "escapes";
    if (row.handlers.length > 0)
        return "caught";
    return row.reachable ? "no handler in view" : "never runs";
}

function findingsAt(place) {
    return [...data.findings.keys()].filter(index =>
        data.findings[index].file === place.file && data.findings[index].line === place.line);
}

const throwsTable = {
    id: "throws", title: "Throws", rows: data.throws, tag: fate,
    tone: row => ({aborts: "bad", escapes: "warn", caught: "good"})[fate(row)] || "plain",
    text: row => `${row.type}${row.callee ? ` from ${row.callee}` : ""} in ${row.function || placeName(row)}`,
    details: row => [
        linkList("Caught by", "handlers", row.handlers),
        row.aborts.length > 0 && [element("h3", {}, "Aborts at"),
            element("ul", {}, row.aborts.map(abort => element("li", {}, `${placeName(abort)} ${abort.rule}`)))],
        linkList("Findings on this line", "findings", findingsAt(row)),
        linkList("Leaves the library through", "exports", row.exports),
    ],
};

function use(row) {
    if (!row.reachable)
        return "never runs";
    if (row.throws.length > 0)
        return "catches";
    return row.entered ? "catches unlisted exceptions" : "catches nothing";
}

const handlersTable = {
    id: "handlers", title: "Handlers", rows: data.handlers, tag: use,
    tone: row => (row.throws.length > 0 ? "good" : "plain"),
    text: row => `catch (${row.type}) in ${row.function}`,
    details: row => linkList("Receives", "throws", row.throws) || (row.entered &&
        element("p", {}, "It receives only what unknown functions, exhausted memory or precondition checks throw.")),
};

const exportsTable = {
    id: "exports", title: "Exports", rows: data.exports,
    tag: row => (row.throws.length > 0 ? "throws" : row.mayThrowUnknown ? "calls unknown code" : "quiet"),
    tone: row => (row.throws.length > 0 ? "warn" : "plain"),
    text: row => row.function,
    details: row => [linkList("Lets out", "throws", row.throws),
        row.mayThrowUnknown && element("p", {}, "What an unknown function throws can leave it.")],
};

const gapsTable = {
    id: "unknown", title: "Unknowns", rows: data.gaps, tag: row => row.kind, tone: () => "warn",
    text: row => row.what,
    details: row => [element("p", {}, row.kind === "unknown function" ?
        "It has neither a body nor a model. Add its source or its library, or describe it with --models." :
        "The exporter could not express this statement."),
    linkList("Findings on this line", "findings", findingsAt(row))],
};

data.throws.forEach((row, index) => addNote(row, throwsTable.tone(row), () => [
    link("throws", index, `throws ${row.type}`), fate(row) !== "caught" && ` \u00b7 ${fate(row)}`,
    row.handlers.length > 0 && [" \u00b7 caught at ", noteLinks("handlers", row.handlers, "throws", index)],
]));
data.handlers.forEach((row, index) => addNote(row, handlersTable.tone(row), () => [
    link("handlers", index, `handler for ${row.type}`), " \u00b7 ",
    row.throws.length > 0 ? ["receives from ", noteLinks("throws", row.throws, "handlers", index)] : use(row),
]));
data.gaps.forEach((row, index) => addNote(row, "warn", () => [link("unknown", index, row.kind), " ", row.what]));

if (data.gaps.length > 0)
    addNotice("The analysis met ", link("unknown", 0, counted(data.gaps.length, "unknown")),
        data.unknownIsQuiet ? ". With --unknown=quiet, what they may throw is no finding." : ".");
const readLibraries = data.libraries.filter(library => library.functions > 0);
if (readLibraries.length > 0)
    addNotice(`Read as machine code: ${readLibraries.map(library => library.file).join(", ")}`);
for (const {file, fault} of data.libraries.filter(library => library.fault))
    addNotice(`Functions of ${file} are unknown, since ${fault}.`);
setTitle("gimlet throws");
// Prebuilt libraries on their own have no findings, so their report opens on what they export.
if (!location.hash && data.findings.length === 0 && data.exports.some(row => data.files[row.file].isBinary))
    location.replace("#exports");
browse([throwsTable, handlersTable, ...(data.exports.length > 0 ? [exportsTable] : []), gapsTable]);
