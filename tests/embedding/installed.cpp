// A host in C++, which is built against an installed copy. The argument is the path of plugin.dll.
#include <cassert>
#include <cstdio>
#include <initializer_list>

#include <rgctx.h>

static rgctx_status print(void *, const rgctx_value *arguments, size_t, rgctx_reply *) {
    std::puts(arguments[0].of.string);
    return RGCTX_STATUS_OK;
}

static int ignore(void *, const rgctx_value *, size_t, rgctx_reply *reply) { return rgctx_reply_set(reply, RGCTX_NULL); }

int main(int, char **arguments) {
    rgctx_config *config = rgctx_config_new();
    rgctx_runtime *runtime;
    rgctx_assembly *assembly;
    rgctx_type *plugin;
    rgctx_method *add, *log, *handle;
    rgctx_value sum, numbers[] = {RGCTX_INTEGER(2), RGCTX_INTEGER(3)}, request = RGCTX_SIZED_STRING("C++", 1);
    [[maybe_unused]] rgctx_value others[] = {RGCTX_REAL(1), RGCTX_STRING("text"), RGCTX_OBJECT(NULL), RGCTX_OBJECT(nullptr)};
    assert(!rgctx_config_class_library(config, "builtin") && !rgctx_runtime_new(config, &runtime));
    assert(!rgctx_runtime_load(runtime, arguments[1], &assembly) && !rgctx_assembly_find_type(assembly, "Plugin", &plugin));
    assert(!rgctx_type_method(plugin, "Add", &add) && !rgctx_method_call(add, numbers, 2, &sum));
    assert(!rgctx_type_method(plugin, "Log", &log) && !rgctx_type_method(plugin, "Handle", &handle));
    for (rgctx_callback callback : {&ignore, &print})
        assert(!rgctx_method_bind(log, callback, nullptr, nullptr) && !rgctx_method_call(handle, &request, 1, nullptr));
    std::printf("%d from %d.%d.%d\n", int(sum.of.integer), RGCTX_VERSION_MAJOR, RGCTX_VERSION_MINOR, RGCTX_VERSION_PATCH);
    rgctx_runtime_free(runtime);
}
