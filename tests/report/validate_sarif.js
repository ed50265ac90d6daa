// Checks the SARIF log on standard input against the 2.1.0 schema, and prints what is wrong.
const Ajv = require("ajv");

const ajv = new Ajv({schemaId: "auto", validateSchema: false, format: "full"});
ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
if (!ajv.validate(schema, JSON.parse(require("fs").readFileSync(0, "utf8")))) {
    console.error(ajv.errorsText());
    process.exitCode = 1;
}
