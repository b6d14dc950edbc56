// Checks what a debugger has sent against the protocol's schema. The input is a JSON array of the messages.
const fs = require("fs");
const Ajv = require("ajv-draft-04");

const schema = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false });
ajv.addSchema(schema, "dap");

const capital = name => name[0].toUpperCase() + name.slice(1);
function definitionOf(message) {
    if (message.type === "event") return capital(message.event) + "Event";
    return message.success ? capital(message.command) + "Response" : "ErrorResponse";
}

const messages = JSON.parse(fs.readFileSync(0, "utf8"));
messages.forEach((message, index) => {
    const validate = ajv.getSchema("dap#/definitions/" + definitionOf(message));
    if (!validate(message) || message.seq !== index + 1) {
        console.error(JSON.stringify(message), validate.errors);
        process.exitCode = 1;
    }
});
console.log(messages.length);
