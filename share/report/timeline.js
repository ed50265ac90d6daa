// The passes that changed each routine, with the original source beside the code after each.
/* global data, byId, element, counted, setTitle, addNotice, fileName, SourcePane */

const source = new SourcePane();
const baseName = file => fileName(file).split("/").pop();
const chooser = element("select", {id: "routine", ariaLabel: "Routine"}, data.routines.map(({name, file}, index) =>
    element("option", {value: index}, data.files.length > 1 ? `${name} (${baseName(file)})` : name)));
const passList = element("ol", {id: "list"});
const heading = element("h3", {id: "step", className: "pane-title"});
const code = element("div", {id: "recovered", className: "code", tabIndex: 0, role: "region", ariaLabel: "Recovered"});
const showsChanges = element("input", {id: "changes", type: "checkbox", checked: true});
let routine, stepIndex;

const linesOf = text => text.replace(/\n$/, "").split("\n");
const countOf = (edits, mark) => edits.split(mark).length - 1;

function remarksOf(step) {
    return [...new Set(step.remarks)].map(remark => {
        const [, path, line, kind, text] = remark.match(/^(.*?)(?::(\d+):\d+)?: (optimized|missed): +(.*)$/) ||
            [remark, "", 0, "", remark];
        const isHere = path === data.files[routine.file].path;
        return {line: isHere ? Number(line) : 0, tone: kind === "optimized" ? "good" : "warn", text};
    });
}

const remarkNote = ({tone, text}) => element("div", {className: `note remark ${tone}`}, text);

function passRow(step, index) {
    const tag = (tone, text) => element("span", {className: `tag ${tone}`}, text);
    const added = countOf(step.edits || "", "+"), removed = countOf(step.edits || "", "-");
    const remarks = remarksOf(step).length;
    return element("li", {}, element("a", {href: `#${chooser.value}/${index}`}, element("span", {className: "row-head"},
        element("b", {}, step.pass), added && tag("good", `+${added}`), removed && tag("bad", `−${removed}`),
        step.refusal && tag("bad", "refused"), !step.refusal && !step.text && tag("plain", "gone"),
        remarks && tag("warn", counted(remarks, "remark")))));
}

function markLine(line) {
    source.show({file: routine.file, line});
    for (const row of code.querySelectorAll(".line"))
        row.classList.toggle("current", row.line === line);
}

function codeRow(text, line, mark) {
    const className = {"+": "line added good", "-": "line removed bad", "=": "line"}[mark];
    return element("div", {className, line, onclick: () => line && markLine(line)},
        element("span", {className: "number"}, `${line || ""} ${mark === "=" ? "\u00a0" : mark}`),
        element("code", {}, text));
}

function codeRows(step) {
    const lines = linesOf(step.text);
    const before = routine.steps.slice(0, stepIndex).findLast(earlier => earlier.text);
    const oldLines = before ? linesOf(before.text) : [];
    const rows = [];
    let old = 0, at = 0;
    for (const mark of showsChanges.checked && step.edits || "=".repeat(lines.length)) {
        rows.push(mark === "-" ? codeRow(oldLines[old], 0, mark) : codeRow(lines[at], step.lines[at], mark));
        old += mark !== "+";
        at += mark !== "-";
    }
    return rows;
}

function showStep() {
    const step = routine.steps[stepIndex], remarks = remarksOf(step);
    const rows = step.text ? codeRows(step) : [];
    const strays = [];
    source.load(routine.file);
    for (const remark of remarks) {
        const here = rows.filter(row => remark.line && row.line === remark.line);
        const row = here.find(candidate => /^\W*(\w+: )?(do|for|while)\b/i.test(candidate.children[1].textContent));
        if (row || here.length)
            (row || here[0]).append(remarkNote(remark));
        else
            strays.push(remarkNote(remark));
        if (source.rows[remark.line - 1])
            source.rows[remark.line - 1].append(remarkNote(remark));
    }
    const absence = step.refusal ? `This step cannot be recovered: ${step.refusal}.` :
        "The routine is gone: it was inlined into its callers, or is not used.";
    heading.textContent = `${routine.name} after ${step.pass}${step.hasChanged ? "" : ", which left it as it was"}`;
    code.replaceChildren(element("div", {}, !step.text && element("p", {className: "notice"}, absence), strays, rows));
    [...passList.querySelectorAll("a")].forEach((link, index) => {
        link.ariaCurrent = index === stepIndex ? "step" : null;
    });
    passList.children[stepIndex].scrollIntoView({block: "nearest"});
    const changes = rows.filter(row => row.matches(".added, .removed"));
    source.show({file: routine.file, line: (changes.find(row => row.line) || routine).line});
    code.scrollTop = changes.length ? changes[0].offsetTop - code.clientHeight / 3 : 0;
}

function followAddress() {
    const [wanted, step] = location.hash.slice(1).split("/").map(Number);
    chooser.value = data.routines[wanted] ? wanted : 0;
    if (routine !== data.routines[chooser.value]) {
        routine = data.routines[chooser.value];
        passList.replaceChildren(...routine.steps.map(passRow));
    }
    stepIndex = routine.steps[step] ? step : 0;
    showStep();
}

function go(index, step) {
    if (!data.routines[index] || !data.routines[index].steps[step])
        return;
    history.replaceState(null, "", `#${index}/${step}`);
    followAddress();
}

function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey)
        return;
    const index = Number(chooser.value);
    const step = {j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1}[event.key], other = {n: 1, p: -1}[event.key];
    if (step)
        go(index, stepIndex + step);
    else if (other)
        go(index + other, 0);
    else if (event.key === "c")
        showsChanges.click();
    // The chooser would take the key as the first letter of a routine.
    if (step || other || event.key === "c")
        event.preventDefault();
}

setTitle("gimlet recover");
if (!data.isWhole)
    addNotice("Incomplete: some inputs could not be read.");
if (data.routines.length) {
    const keys = (...names) => names.map(name => element("kbd", {}, name));
    byId("main").append(
        element("section", {id: "index"}, element("div", {className: "filters"}, chooser,
            element("label", {}, showsChanges, " Changes")), element("div", {className: "rows"}, passList),
        element("p", {className: "legend"}, "Pass", keys("j", "k"), " Routine", keys("n", "p"), " Changes", keys("c"))),
        element("section", {id: "middle"}, heading, code), source.root);
    chooser.onchange = () => go(Number(chooser.value), 0);
    showsChanges.onchange = showStep;
    source.body.onclick = event => {
        const line = source.rows.indexOf(event.target.closest(".line")) + 1;
        if (line)
            markLine(line);
        code.querySelectorAll(".current").forEach(row => row.scrollIntoView({block: "nearest"}));
    };
    addEventListener("keydown", onKey);
    addEventListener("hashchange", followAddress);
    followAddress();
} else {
    addNotice("The inputs have no routine.");
}
