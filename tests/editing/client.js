// Drives `rgctx debug` with the client of VS Code's own tests. The arguments are the command, a configuration of
// launch.json, a source file and a line.
const { DebugClient } = require("@vscode/debugadapter-testsupport");

async function main(rgctx, configuration, path, line) {
    const client = new DebugClient(rgctx, "debug", "rgctx");
    client.defaultTimeout = 100000;
    client.on("output", event => process.stdout.write(event.body.output));
    await client.start();
    const place = { path, line: Number(line) };
    await client.hitBreakpoint(JSON.parse(configuration), place);

    const threadId = (await client.threadsRequest()).body.threads[0].id;
    const frameId = (await client.stackTraceRequest({ threadId })).body.stackFrames[0].id;
    const [locals] = (await client.scopesRequest({ frameId })).body.scopes;
    const { variables } = (await client.variablesRequest(locals)).body;
    console.log(variables.map(it => `${it.name} = ${it.value}`).join(", "));
    await Promise.all([
        client.assertStoppedLocation("step", { path, line: place.line + 1 }),
        client.nextRequest({ threadId }),
    ]);
    const [exited] = await Promise.all([
        client.waitForEvent("exited"),
        client.waitForEvent("terminated"),
        client.continueRequest({ threadId }),
    ]);
    console.log("exit code", exited.body.exitCode);
    await client.stop();
}

main(...process.argv.slice(2)).catch(error => {
    console.error(error);
    process.exit(1);
});
