// The embedded source files, with notes under their lines.
/* global data, element */
/* exported fileName, placeName, codeAt, addNote, SourcePane */

function fileName(file) {
    return data.files[file].path;
}

function placeName(place) {
    return fileName(place.file) + (place.line > 0 ? `:${place.line}` : "");
}

const splitFiles = new Map();

function linesOfFile(file) {
    const {text} = data.files[file];
    if (!splitFiles.has(file))
        splitFiles.set(file, text === null ? [] : text.replace(/^\ufeff|(\r\n?|\n)$/g, "").split(/\r\n?|\n/));
    return splitFiles.get(file);
}

// Empty without the source.
function codeAt(place) {
    return (linesOfFile(place.file)[place.line - 1] || "").trim();
}

const notesByFile = data.files.map(() => []);

// `build` returns the note's children, and runs only when the file is shown.
function addNote(place, tone, build) {
    notesByFile[place.file].push({line: place.line, tone, build});
}

class SourcePane {
    constructor() {
        this.heading = element("h3", {className: "pane-title"});
        this.body = element("div", {className: "code", tabIndex: 0, role: "region", ariaLabel: "Source"});
        this.root = element("section", {id: "source"}, this.heading, this.body);
    }

    load(file) {
        const {path, text, isChanged, isBinary} = data.files[file];
        const lines = linesOfFile(file);
        // A library has a note for each export, and no line to put it under.
        const notes = isBinary ? [] : notesByFile[file];
        this.file = file;
        this.rows = lines.map((line, index) =>
            element("div", {className: "line"}, element("span", {className: "number"}, String(index + 1)),
                element("code", {}, line)));
        const strays = [];
        for (const {line, tone, build} of notes) {
            const row = this.rows[line - 1];
            const note = element("div", {className: `note ${tone}`}, !row && `line ${line}: `, build());
            if (row)
                row.append(note);
            else
                strays.push(note);
        }
        const trouble = isBinary ? "This file is machine code, which has no lines to show." :
            isChanged ? "This file has changed since it was analysed, so it is not shown." :
            text === null ? "This file could not be read when the report was written." :
            notes.some(note => note.line > lines.length) &&
            "This file has changed since it was analysed: it is shorter now, so lines may not match.";
        this.heading.replaceChildren(element("span", {}, path),
            element("span", {className: "trouble"}, trouble));
        this.body.replaceChildren(element("div", {}, strays, this.rows));
    }

    show(place) {
        if (place.file !== this.file)
            this.load(place.file);
        if (this.current)
            this.current.classList.remove("current");
        this.current = this.rows[place.line - 1];
        if (this.current)
            this.current.classList.add("current");
        this.body.scrollTop = this.current ? this.current.offsetTop - this.body.clientHeight / 3 : 0;
    }
}
