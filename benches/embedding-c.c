// The side of embedding.rs that uses the shared library from C. Its arguments are those of Mono's side.
#include "embedding.h"
#include "rgctx.h"

static rgctx_type *calls;

static rgctx_method *method(const char *name) {
    rgctx_method *found;
    assert(!rgctx_type_method(calls, name, &found));
    return found;
}

static void *function(const char *name, const char *signature) {
    rgctx_function *made;
    assert(!rgctx_method_function(method(name), signature, &made));
    return rgctx_function_pointer(made);
}

static int32_t host_add(void *data, int32_t a, int32_t b, rgctx_status *status) { return a + b; }

int main(int count, char **arguments) {
    assert(count == 3);
    rgctx_runtime *runtime;
    rgctx_assembly *assembly;
    rgctx_status status;
    assert(!rgctx_runtime_new(NULL, &runtime) && !rgctx_runtime_load(runtime, arguments[2], &assembly));
    assert(!rgctx_assembly_find_type(assembly, "Calls", &calls));

    int32_t (*add)(int32_t, int32_t, rgctx_status *) = function("Add", "int32(int32, int32)");
    MEASURE("c-scalars", int, REPEAT sum = add(sum, 1, &status));

    float (*dot)(vec3, vec3, rgctx_status *) = function("Dot", "float({float[3]}, {float[3]})");
    vec3 unit = {1, 0, 0};
    MEASURE("c-structs", float, REPEAT sum += dot(unit, unit, &status));

    assert(!rgctx_method_bind_function(method("HostAdd"), "int32(int32, int32)", (rgctx_pointer)host_add, NULL, NULL));
    int32_t (*call_host)(int32_t, rgctx_status *) = function("CallHost", "int32(int32)");
    MEASURE("c-host", int, sum = call_host(CALLS, &status));
    return 0;
}
