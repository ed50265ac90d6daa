// What the report of any analysis has: the tables of findings and files, and notices of what it lacks.
/* global data, element, counted, addNotice, fileName, placeName, addNote, remedyOf, rulePage */
/* global codeAt, addTable, link, browse */
/* exported findingsTable, browseFindings */

const findingsTable = {
    id: "findings", title: "Findings", noun: "finding", allTags: "All rules", rows: data.findings,
    tag: row => row.rule,
    tone: row => (row.trigger === "internal" && !row.reproducer ? "warn" : "bad"),
    text: row => row.message,
    code: codeAt,
    marks: row => [row.reproducer && "confirmed", row.news && "new"],
    related: row => row.path,
    steps: {noun: "Step", of: row => row.path,
        entry: step => [element("span", {}, step.message), element("span", {className: "where"}, placeName(step))]},
    advice: row => [remedyOf(row), rulePage(row)],
    whyGone: fingerprint => (data.accepted.includes(fingerprint) ? "It is still there, but the baseline accepts it." :
        "It was fixed or is ignored by a comment, or else its code has changed and it has a new fingerprint."),
};

function fileState({text, isBinary}) {
    if (isBinary)
        return "machine code";
    return text === null ? "missing" : "embedded";
}

const filesTable = {
    id: "files", title: "Files", noun: "file", rows: data.files.map((_, file) => ({file, line: 0})),
    tag: row => fileState(data.files[row.file]), tone: () => "plain",
    text: row => fileName(row.file), identity: () => "file",
};

// `ownTables` has findingsTable among them, or an extension of it.
function browseFindings(ownTables) {
    [...ownTables, filesTable].forEach(addTable);
    data.findings.forEach((finding, index) => addNote(finding, findingsTable.tone(finding), () =>
        [link("findings", index, finding.rule), " ", finding.message]));
    if (data.failed.length > 0)
        addNotice(`Incomplete: ${counted(data.failed.length, "input")} could not be analysed, so findings may ` +
            `be missing or wrong: ${data.failed.join(", ")}`);
    data.warnings.forEach(message => addNotice(`Warning: ${message}`));
    if (data.suppressed.comment + data.suppressed.baseline > 0)
        addNotice(`Suppressed findings: ${data.suppressed.comment} by comments, ` +
            `${data.suppressed.baseline} by the baseline.`);
    const sources = data.files.filter(file => file.text !== null);
    if (sources.length > 0 && sources.every(file => file.path.startsWith("/")))
        addNotice("No source lies under the source root, so paths are in full. Name the project with --source-root.");
    if (data.whyNoPictures)
        addNotice(`This report has no pictures: ${data.whyNoPictures}`);
    browse();
}
