// What every report has: its data, a way to build elements, notices and the theme.
/* exported data, byId, element, counted, sentence, setTitle, addNotice */
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// A string among the children becomes a text node, so users' text is never read as markup.
function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    for (const child of children.flat(Infinity))
        if (child)
            made.append(child);
    return made;
}

function counted(count, noun, plural = `${noun}s`) {
    return `${count} ${count === 1 ? noun : plural}`;
}

function sentence(clause) {
    return `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}

function setTitle(command) {
    document.title = data.project ? `${data.project}: ${command}` : command;
    byId("title").replaceChildren(data.project || command,
        data.project ? element("small", {}, ` ${command}`) : "");
}

function addNotice(...children) {
    return byId("notices").appendChild(element("p", {className: "notice"}, children));
}

document.documentElement.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
byId("theme").onclick = () => document.documentElement.classList.toggle("dark");
