// Reloading and the debugger from C. The arguments are a copy of the first build of edited.cs, the second build, the
// PDB of that, and a path for a socket.
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "rgctx.h"

#define OK(call) assert((call) == RGCTX_STATUS_OK)

typedef struct { char bytes[1 << 16]; size_t length; } file;

static file first, edited, pdb;
static rgctx_function *small;

static void load(const char *path, file *into) {
    FILE *stream = fopen(path, "rb");
    into->length = fread(into->bytes, 1, sizeof into->bytes, stream);
    assert(feof(stream) && !fclose(stream));
}

static int32_t edition(void) {
    rgctx_status status;
    int32_t result = ((int32_t(*)(rgctx_status *))rgctx_function_pointer(small))(&status);
    OK(status);
    return result;
}

int main(int count, char **arguments) {
    static const char request[] = "Content-Length: 49\r\n\r\n{\"seq\":1,\"type\":\"request\",\"command\":\"disconnect\"}";
    const struct timespec pause = {0, 10000000};
    rgctx_config *config = rgctx_config_new();
    rgctx_runtime *runtime;
    rgctx_assembly *assembly;
    rgctx_type *program;
    rgctx_method *method;
    rgctx_debugger *debugger;
    size_t reloads = 0;
    int requests[2], responses[2];
    char response[256] = "";
    FILE *stream;

    assert(count == 5);
    load(arguments[1], &first);
    load(arguments[2], &edited);
    load(arguments[3], &pdb);
    OK(rgctx_config_class_library(config, "builtin"));
    OK(rgctx_config_reloading(config, true));
    OK(rgctx_config_debugging(config, true));
    OK(rgctx_runtime_new(config, &runtime));
    OK(rgctx_runtime_load_bytes(runtime, first.bytes, first.length, &assembly));
    assert(rgctx_assembly_load_symbols(assembly, pdb.bytes, pdb.length) == RGCTX_STATUS_LOAD);
    assert(rgctx_assembly_reload(assembly) == RGCTX_STATUS_RELOAD && strstr(rgctx_error_text(), "from memory"));
    rgctx_assembly_free(assembly);

    OK(rgctx_runtime_load(runtime, arguments[1], &assembly));
    OK(rgctx_assembly_find_type(assembly, "Program", &program));
    OK(rgctx_type_method(program, "Small", &method));
    OK(rgctx_method_function(method, "int32()", &small));
    assert(edition() == 1);
    assert(rgctx_assembly_reload_bytes(assembly, edited.bytes, 1000, NULL, 0) == RGCTX_STATUS_RELOAD && edition() == 1);
    OK(rgctx_assembly_reload_bytes(assembly, edited.bytes, edited.length, pdb.bytes, pdb.length));
    assert(edition() == 2);
    OK(rgctx_assembly_reload(assembly));
    OK(rgctx_assembly_reload_bytes(assembly, first.bytes, first.length, NULL, 0));
    assert(edition() == 1);

    stream = fopen(arguments[1], "wb");
    assert(fwrite(edited.bytes, edited.length, 1, stream) == 1 && !fclose(stream));
    for (int tries = 0; tries < 6000 && !reloads; tries++, nanosleep(&pause, NULL))
        OK(rgctx_runtime_reload_changed_files(runtime, &reloads));
    assert(reloads == 1 && edition() == 2);

    OK(rgctx_runtime_debug_on_socket(runtime, arguments[4], &debugger));
    assert(!access(arguments[4], W_OK));
    rgctx_debugger_free(debugger);
    assert(access(arguments[4], F_OK));
    assert(rgctx_runtime_debug_on_streams(runtime, -1, -1, &debugger) == RGCTX_STATUS_INVALID_ARGUMENT);
    assert(!pipe(requests) && !pipe(responses));
    OK(rgctx_runtime_debug_on_streams(runtime, requests[0], responses[1], &debugger));
    assert(write(requests[1], request, strlen(request)) > 0);
    OK(rgctx_debugger_wait_for_editor(debugger));
    assert(read(responses[0], response, sizeof response - 1) > 0 && strstr(response, "\"success\":true"));
    rgctx_runtime_free(runtime);
    rgctx_debugger_free(debugger);
    return 0;
}
