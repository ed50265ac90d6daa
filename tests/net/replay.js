// Fires transitions of a PNML file with pm4js, and prints their names. Arguments: FILE ID...
"use strict";
/* global PnmlImporter */
require("pm4js");

const [file, ...ids] = process.argv.slice(2);
const { net, im } = PnmlImporter.apply(require("fs").readFileSync(file, "utf8"));
const byId = new Map(Object.values(net.transitions).map((transition) => [transition.name, transition]));
let marking = im;
for (const id of ids) {
    const transition = byId.get(id);
    if (!marking.getEnabledTransitions().includes(transition)) {
        throw new Error(`${id} is not enabled`);
    }
    marking = marking.execute(transition);
    console.log(transition.label);
}
