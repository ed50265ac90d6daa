// The picture of the net along a finding's path, and its token.
/* global data, element */
/* exported PicturePane */

const MILLISECONDS_PER_NODE = 110;
const LONGEST_MOVE_MILLISECONDS = 900;

class PicturePane {
    constructor() {
        this.body = element("div", {className: "drawing", tabIndex: 0, role: "img",
            ariaLabel: "The part of the Petri net that the path runs through"});
        this.root = element("section", {id: "picture", hidden: true},
            element("h3", {className: "pane-title"}, "The net along this path"), this.body,
            element("p", {className: "legend"}, "Dashed: fire together. Dotted: transitions left out."));
    }

    // Without a picture, or without Graphviz's layout of it, the pane is hidden.
    load(picture) {
        const text = picture && data.pictures[picture.index];
        this.root.hidden = !text;
        if (!text)
            return;
        const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
        for (const title of svg.querySelectorAll("title"))
            title.remove();
        // A wide picture shrinks to the pane, but only as far as it stays legible.
        svg.style.minWidth = `${0.85 * svg.viewBox.baseVal.width}px`;
        this.body.replaceChildren(svg);
        this.token = document.createElementNS(svg.namespaceURI, "circle");
        this.token.id = "token";
        this.token.setAttribute("r", 5.5);
        svg.querySelector(".graph").append(this.token);
        // Labels go above the arcs that cross them.
        this.token.before(...svg.querySelectorAll(".cluster text"));
        this.stops = picture.stops;
        this.trail = picture.trail.map(node => svg.getElementById(`n${node}`));
        this.position = null;
    }

    showStep(step) {
        if (this.root.hidden)
            return;
        const to = this.stops[step];
        const from = this.position === null ? to : this.position;
        const passed = this.trail.slice(Math.min(from, to), Math.max(from, to) + 1);
        const frames = (from > to ? passed.reverse() : passed).map(node => {
            const box = node.querySelector("ellipse, polygon").getBBox();
            return {transform: `translate(${box.x + box.width / 2}px, ${box.y + box.height / 2}px)`};
        });
        const isStill = from === to || matchMedia("(prefers-reduced-motion: reduce)").matches;
        Object.assign(this.token.style, frames[frames.length - 1]);
        if (!isStill)
            this.token.animate(frames,
                Math.min(MILLISECONDS_PER_NODE * frames.length, LONGEST_MOVE_MILLISECONDS));
        const visited = new Set(this.trail.slice(0, to + 1));
        for (const node of this.trail) {
            node.classList.toggle("visited", visited.has(node));
            node.classList.toggle("marked", node === this.trail[to]);
        }
        this.position = to;
        const target = this.trail[to].getBoundingClientRect();
        const frame = this.body.getBoundingClientRect();
        this.body.scrollBy({top: target.top - frame.top - frame.height / 2,
            left: target.left - frame.left - frame.width / 3, behavior: isStill ? "auto" : "smooth"});
    }
}
