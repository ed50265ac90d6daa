// The tables of `gimlet throws`.
/* global data, element, counted, setTitle, addNotice, placeName, addNote, link, linkList, noteLinks */
/* global stepLink, sentence, codeAt, excerpt, badge, remedyOf, rulePage, findingsTable, browseFindings, byId */

// The rule of an abort that --confirm met and the analysis did not predict.
const UNPREDICTED = "unpredicted-abort";

const findingsOf = boundary => boundary.findings.map(index => data.findings[index]);
const confirmedAmong = findings => findings.filter(finding => finding.reproducer).length;
const confirmedCount = confirmedAmong(data.findings);
const countedBoundaries = count => counted(count, "boundary", "boundaries");

data.findings.forEach(finding => (finding.boundaries = []));
data.boundaries.forEach((row, index) => findingsOf(row).forEach(finding => finding.boundaries.push(index)));

function exitEntry(exit) {
    return [
        element("span", {}, exit.isNew && [badge("warn", "new"), " "], exit.callee && `${exit.callee}: `,
            counted(exit.findingCount, "finding")),
        element("span", {className: "where"}, placeName(exit)),
        excerpt(codeAt(exit)),
    ];
}

const boundariesTable = {
    id: "boundaries", title: "Boundaries", noun: "boundary", allTags: "All rules", rows: data.boundaries,
    isOptional: true, tag: row => row.rule, tone: findingsTable.tone,
    text: row => `${row.function}: ${counted(row.findings.length, "finding")}, ${counted(row.exits.length, "exit")}`,
    identity: row => `${row.rule} ${row.function}`,
    marks: row => [confirmedAmong(findingsOf(row)) > 0 && "confirmed", row.exits.some(exit => exit.isNew) && "new"],
    related: row => [...row.exits, ...findingsOf(row).flatMap(finding => [finding, ...finding.path])],
    steps: {noun: "Exit", of: row => row.exits, entry: exitEntry},
    details: row => row.exits.length > 0 &&
        element("h3", {}, `Exceptions leave it through ${counted(row.exits.length, "statement")}`),
    advice: row => [remedyOf(row), rulePage(row), linkList("Findings", "findings", row.findings)],
};

function newsOf({news, exits}) {
    const places = [...new Set(exits.filter(exit => exit.isNew).map(placeName))].join(", ");
    return news && element("p", {id: "news"}, sentence(places ? `${news}: ${places}` : news));
}

// A reader on another machine has only the page.
function saveLink({path, text}) {
    return element("a", {href: `data:application/x-sh,${encodeURIComponent(text)}`, download: path.split("/").pop()},
        "Save a copy");
}

function reproducerOf({reproducer, boundaries}) {
    if (!reproducer)
        return boundaries.length > 0 && element("p", {id: "unconfirmed", className: "aside"},
            "It has no reproducer, which does not clear it. ", element("code", {}, "--confirm"), " searches for one.");
    const path = reproducer.path.startsWith("/") ? reproducer.path : `./${reproducer.path}`;
    const word = /^[\w./+-]+$/.test(path) ? path : `'${path.replace(/'/g, "'\\''")}'`;
    return element("div", {id: "reproducer"}, element("h3", {}, "Reproducer"),
        element("pre", {}, `${word} PROGRAM`),
        element("p", {}, path === reproducer.path ? "This" : "Run from the source root, this",
            " aborts your build of the program. It uses no sandbox. ", reproducer.text && saveLink(reproducer)),
        reproducer.text && element("details", {}, element("summary", {}, "The script"),
            element("pre", {}, reproducer.text)));
}

const abortsTable = {
    ...findingsTable,
    states: row => [row.boundaries.length === 0 ? data.boundaries.length > 0 && "no boundary" :
        confirmedCount > 0 && !row.reproducer && "unconfirmed"],
    rank: row => (row.rule === UNPREDICTED ? 0 : row.reproducer ? 1 : 2),
    related: row => [...row.path, ...row.exits, ...row.boundaries.map(index => data.boundaries[index])],
    details: newsOf,
    advice: row => [row.reproducer && reproducerOf(row), remedyOf(row),
        linkList("Aborts in", "boundaries", row.boundaries), !row.reproducer && reproducerOf(row), rulePage(row)],
};

function summarise() {
    const grouped = data.findings.filter(finding => finding.boundaries.length > 0).length;
    const others = data.findings.length - grouped;
    const unpredicted = data.findings.filter(finding => finding.rule === UNPREDICTED).length;
    const findings = (query, text) => element("a", {href: `#findings${query}`}, text);
    if (unpredicted > 0)
        addNotice(findings(`?tag=${UNPREDICTED}`, counted(unpredicted, "abort")),
            " that gimlet did not predict happened in a real run.").classList.add("alarm");
    if (grouped > 0)
        byId("notices").append(element("p", {id: "summary"},
            `${countedBoundaries(data.boundaries.length)} with ${counted(grouped, "finding")}`,
            others > 0 && [", and ", findings("?mark=no+boundary", counted(others, "other finding"))], ".",
            confirmedCount > 0 && [" ", findings("?mark=confirmed", `${confirmedCount} confirmed`),
                " by a real input.", confirmedCount < data.findings.length && " The others are not cleared."]));
}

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
    id: "throws", title: "Throws", noun: "throw", rows: data.throws, tag: fate,
    tone: row => ({aborts: "bad", escapes: "warn", caught: "good"})[fate(row)] || "plain",
    text: row => `${row.type}${row.callee ? ` from ${row.callee}` : ""} in ${row.function || placeName(row)}`,
    related: row => row.aborts,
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
    id: "handlers", title: "Handlers", noun: "handler", rows: data.handlers, tag: use,
    tone: row => (row.throws.length > 0 ? "good" : "plain"),
    text: row => `catch (${row.type}) in ${row.function}`,
    details: row => linkList("Receives", "throws", row.throws) || (row.entered &&
        element("p", {}, "It receives only what unknown functions, exhausted memory or precondition checks throw.")),
};

const exportsTable = {
    id: "exports", title: "Exports", noun: "export", rows: data.exports, isOptional: true,
    tag: row => (row.throws.length > 0 ? "throws" : row.mayThrowUnknown ? "calls unknown code" : "quiet"),
    tone: row => (row.throws.length > 0 ? "warn" : "plain"),
    text: row => row.function,
    details: row => [linkList("Lets out", "throws", row.throws),
        row.mayThrowUnknown && element("p", {}, "What an unknown function throws can leave it.")],
};

const gapsTable = {
    id: "unknown", title: "Unknowns", noun: "unknown", rows: data.gaps, tag: row => row.kind, tone: () => "warn",
    text: row => row.what,
    details: row => [element("p", {}, row.kind === "unknown function" ?
        "It has neither a body nor a model. Add its source or its library, or describe it with --models." :
        "The exporter could not express this statement."),
    linkList("Findings on this line", "findings", findingsAt(row))],
};

data.boundaries.forEach((row, index) => {
    const tone = boundariesTable.tone(row);
    addNote(row, tone, () => [link("boundaries", index, "boundary"), ` \u00b7 ${boundariesTable.text(row)}`]);
    row.exits.forEach((exit, step) => addNote(exit, tone, () => [
        stepLink("boundaries", index, step, `exit of ${row.function}`), exit.isNew && " \u00b7 new",
        exit.callee && ` \u00b7 ${exit.callee}`, ` \u00b7 ${counted(exit.findingCount, "finding")}`]));
});
data.throws.forEach((row, index) => addNote(row, throwsTable.tone(row), () => [
    link("throws", index, `throws ${row.type}`), fate(row) !== "caught" && ` \u00b7 ${fate(row)}`,
    row.handlers.length > 0 && [" \u00b7 caught at ", noteLinks("handlers", row.handlers, "throws", index)],
]));
data.handlers.forEach((row, index) => addNote(row, handlersTable.tone(row), () => [
    link("handlers", index, `handler for ${row.type}`), " \u00b7 ",
    row.throws.length > 0 ? ["receives from ", noteLinks("throws", row.throws, "handlers", index)] : use(row),
]));
data.gaps.forEach((row, index) => addNote(row, "warn", () => [link("unknown", index, row.kind), " ", row.what]));

summarise();
if (data.gaps.length > 0)
    addNotice("The analysis met ", element("a", {href: "#unknown"}, counted(data.gaps.length, "unknown")),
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
browseFindings([boundariesTable, abortsTable, throwsTable, handlersTable, exportsTable, gapsTable]);
