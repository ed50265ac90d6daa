// The rules' pages. They use little of Markdown: headings, paragraphs, lists, fenced code and code spans.
/* global data, element, sentence */
/* exported remedyOf, rulePage */

const REMEDY_HEADING = "## How to fix it";

function withCodeSpans(text) {
    return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));
}

function markdownBlock(text) {
    if (text.startsWith("#"))
        return element("h3", {}, withCodeSpans(text.replace(/^#+ /, "")));
    if (text.startsWith("- "))
        return element("ul", {}, text.slice(2).split("\n- ").map(item => element("li", {}, withCodeSpans(item))));
    return element("p", {}, withCodeSpans(text));
}

function markdown(text) {
    return text.split(/^```.*\n([^]*?)\n```$/m).map((piece, index) => (index % 2 ? element("pre", {}, piece) :
        piece.split("\n\n").map(block => block.trim()).filter(Boolean).map(markdownBlock)));
}

// A rule of the user's own templates has no page.
const pageText = new Map(Object.entries(data.rules));

function remedyOf({remedy, rule}) {
    const general = (pageText.get(rule) || "").split(REMEDY_HEADING)[1];
    return (remedy || general) && element("div", {id: "remedy"}, element("h3", {}, "How to fix it"),
        remedy ? element("p", {}, sentence(remedy)) : markdown(general));
}

// What remedyOf has shown of it is left out.
function rulePage({remedy, rule}) {
    const text = (pageText.get(rule) || "").replace(/^# .*/, "");
    return text && element("details", {id: "rule"}, element("summary", {}, `About ${rule}`),
        markdown(remedy ? text : text.split(REMEDY_HEADING)[0]));
}
