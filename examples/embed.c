// Embeds rgctx in C. From the root of the repository:
//
//     cargo build --release
//     cc -Iinclude examples/embed.c target/release/librgctx.a -lm -o target/embed && target/embed
#include <stdio.h>
#include <stdlib.h>

#include "rgctx.h"

static void check(rgctx_status status) {
    if (status != RGCTX_STATUS_OK) {
        fprintf(stderr, "embed: %s\n", rgctx_error_text());
        exit(1);
    }
}

static int on_log(void *prefix, const rgctx_value *arguments, size_t count, rgctx_reply *reply) {
    (void)count, (void)reply;
    printf("%s %s\n", (const char *)prefix, arguments[0].of.string);
    return RGCTX_STATUS_OK;
}

static int square(void *data, const rgctx_value *arguments, size_t count, rgctx_reply *reply) {
    (void)data, (void)count;
    return rgctx_reply_set(reply, RGCTX_REAL(arguments[0].of.real * arguments[0].of.real));
}

// Calls a static method, which calls back, and then throws.
static void call_and_be_called(rgctx_type *plugin) {
    rgctx_method *logger, *handle;
    check(rgctx_type_method(plugin, "Log", &logger));
    check(rgctx_method_bind(logger, on_log, "[plugin]", NULL));
    check(rgctx_type_method(plugin, "Handle", &handle));

    rgctx_value answer;
    check(rgctx_method_call(handle, &RGCTX_STRING("C"), 1, &answer));
    puts(answer.of.string);
    rgctx_value_clear(&answer);

    if (rgctx_method_call(handle, &RGCTX_STRING(""), 1, NULL) == RGCTX_STATUS_EXCEPTION)
        printf("caught %s: %s\n", rgctx_error_exception_type(), rgctx_error_exception_message());
    rgctx_method_free(logger);
    rgctx_method_free(handle);
}

// Plugin.Twice<double>(square, 3)
static void pass_a_delegate(rgctx_runtime *runtime, rgctx_type *plugin) {
    rgctx_type *real, *func, *func_of_reals;
    check(rgctx_runtime_find_type(runtime, "System.Double", &real));
    check(rgctx_runtime_find_type(runtime, "System.Func`2", &func));
    check(rgctx_type_instantiate(func, (rgctx_type *[]){real, real}, 2, &func_of_reals));
    rgctx_object *step;
    check(rgctx_delegate_new(func_of_reals, square, NULL, NULL, &step));

    rgctx_method *twice, *twice_of_real;
    check(rgctx_type_method(plugin, "Twice", &twice));
    check(rgctx_method_instantiate(twice, &real, 1, &twice_of_real));
    rgctx_value result;
    check(rgctx_method_call(twice_of_real, (rgctx_value[]){RGCTX_OBJECT(step), RGCTX_REAL(3)}, 2, &result));
    printf("3 squared twice is %g\n", result.of.real);

    rgctx_method_free(twice), rgctx_method_free(twice_of_real), rgctx_object_free(step);
    rgctx_type_free(real), rgctx_type_free(func), rgctx_type_free(func_of_reals);
}

// new Pair<string>("left", "right").Second
static void make_an_object(rgctx_runtime *runtime) {
    rgctx_type *string, *pair, *pair_of_strings;
    check(rgctx_runtime_find_type(runtime, "System.String", &string));
    check(rgctx_runtime_find_type(runtime, "Pair`1", &pair));
    check(rgctx_type_instantiate(pair, &string, 1, &pair_of_strings));

    rgctx_method *constructor;
    rgctx_object *object;
    check(rgctx_type_method(pair_of_strings, ".ctor", &constructor));
    check(rgctx_method_construct(constructor, (rgctx_value[]){RGCTX_STRING("left"), RGCTX_STRING("right")}, 2, &object));
    rgctx_value second, shape;
    check(rgctx_object_get(object, "Second", &second));
    check(rgctx_method_shape(constructor, &shape));
    printf("%s was stored by %s\n", second.of.string, shape.of.string);

    rgctx_value_clear(&second), rgctx_value_clear(&shape);
    rgctx_object_free(object), rgctx_method_free(constructor);
    rgctx_type_free(string), rgctx_type_free(pair), rgctx_type_free(pair_of_strings);
}

int main(void) {
    rgctx_config *config = rgctx_config_new();
    check(rgctx_config_class_library(config, "builtin"));
    check(rgctx_config_max_heap(config, 64 << 20));
    rgctx_runtime *runtime;
    check(rgctx_runtime_new(config, &runtime));

    rgctx_assembly *assembly;
    rgctx_type *plugin;
    check(rgctx_runtime_load(runtime, "examples/plugin/plugin.dll", &assembly));
    check(rgctx_assembly_find_type(assembly, "Plugin", &plugin));

    call_and_be_called(plugin);
    pass_a_delegate(runtime, plugin);
    make_an_object(runtime);

    rgctx_type_free(plugin);
    rgctx_assembly_free(assembly);
    rgctx_runtime_free(runtime);
    return 0;
}
