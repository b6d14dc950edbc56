// The parts of the C interface that examples/embed.c does not show. The argument is the path of guest.exe.
#include <string.h>

#include "checks.h"

static char printed[16];
static int releases;

static void print(void *to, const char *bytes, size_t length) { strncat(to, bytes, length); }
static void release(void *counter) { ++*(int *)counter; }

static int ask(void *data, const rgctx_value *arguments, size_t count, rgctx_reply *reply) {
    assert(data == &releases && count == 1);
    switch (arguments[0].of.integer) {
    case 0: return rgctx_method_call(method("Echo", "Divide"), ARGS(RGCTX_INTEGER(1), RGCTX_INTEGER(0)), NULL);
    case 1: return rgctx_fail("refused");
    case 2: return rgctx_runtime_interrupt(runtime);
    default: return rgctx_reply_set(reply, RGCTX_INTEGER(41));
    }
}

static void bad_arguments_are_errors(void) {
    rgctx_type *found;
    FAILS(rgctx_runtime_find_type(NULL, "Echo", &found), INVALID_ARGUMENT);
    FAILS(rgctx_runtime_find_type(runtime, "\xff", &found), INVALID_ARGUMENT);
    FAILS(rgctx_runtime_find_type(runtime, "Missing", &found), NOT_FOUND);
    assert(strstr(rgctx_error_text(), "Missing"));
    rgctx_method *divide = method("Echo", "Divide");
    FAILS(rgctx_method_call(divide, NULL, 2, NULL), INVALID_ARGUMENT);
    FAILS(rgctx_method_call(divide, NULL, 0, NULL), MISMATCH);
    FAILS(rgctx_method_call(divide, ARGS(RGCTX_INTEGER(1), {.kind = 99}), NULL), INVALID_ARGUMENT);
    FAILS(rgctx_method_call(divide, ARGS(RGCTX_INTEGER(1), RGCTX_REAL(1)), NULL), MISMATCH);
    FAILS(rgctx_method_call(divide, ARGS(RGCTX_INTEGER(1), RGCTX_INTEGER(1LL << 31)), NULL), MISMATCH);
}

static void structs_and_arrays_travel_as_bytes(void) {
    struct { int32_t x, y; } points[2] = {{1, 2}, {3, 4}}, copy;
    rgctx_type *array_type;
    rgctx_object *array, *box;
    rgctx_value element;
    size_t length;
    OK(rgctx_type_array(type("Point"), &array_type));
    OK(rgctx_object_from_bytes(array_type, points, sizeof points, &array));
    OK(rgctx_array_length(array, &length));
    OK(rgctx_array_get(array, 1, &element));
    OK(rgctx_method_call(method("Point", "Move"), ARGS(element, RGCTX_INTEGER(10)), NULL));
    OK(rgctx_object_to_bytes(element.of.object, &copy, sizeof copy));
    assert(length == 2 && copy.x == 13 && copy.y == 4);
    FAILS(rgctx_array_set(array, 2, element), MISMATCH);
    FAILS(rgctx_object_from_bytes(type("Point"), points, 7, &box), MISMATCH);
    FAILS(rgctx_object_from_bytes(type("Animal"), points, sizeof points, &box), MISMATCH);

    OK(rgctx_object_box(type("System.Int16"), RGCTX_INTEGER(-5), &box));
    OK(rgctx_array_new(type("System.Object"), ARGS(RGCTX_NULL, RGCTX_OBJECT(box)), &array));
    OK(rgctx_array_get(array, 1, &element));
    OK(rgctx_object_unbox(element.of.object, &element));
    assert(element.kind == RGCTX_KIND_INTEGER && element.of.integer == -5);
}

static void a_callback_answers_or_throws(void) {
    rgctx_method *relay = method("Host", "Relay");
    rgctx_value value;
    OK(rgctx_method_bind(method("Host", "Ask"), ask, &releases, release));
    OK(rgctx_type_set(type("Host"), "Finallies", RGCTX_INTEGER(10)));
    FAILS(rgctx_method_call(relay, ARGS(RGCTX_INTEGER(0)), NULL), EXCEPTION);
    assert(!strcmp(rgctx_error_exception_type(), "System.DivideByZeroException"));
    assert(strstr(rgctx_error_stack_trace(), "Host.Relay"));
    FAILS(rgctx_method_call(relay, ARGS(RGCTX_INTEGER(1)), NULL), EXCEPTION);
    assert(!strcmp(rgctx_error_exception_message(), "refused"));
    FAILS(rgctx_method_call(relay, ARGS(RGCTX_INTEGER(2)), NULL), INTERRUPTED);
    OK(rgctx_method_call(relay, ARGS(RGCTX_INTEGER(3)), &value));
    assert(value.of.integer == 42);
    OK(rgctx_type_get(type("Host"), "Finallies", &value));
    assert(value.of.integer == 13);
}

static void a_report_comes_in_each_format(const rgctx_assembly *assembly) {
    const char *formats[][2] = {
        {"text", "\nThe run\n"}, {"markdown", "## The run"}, {"json", "\"hottest\""}, {"html", "<h2>The run</h2>"}};
    rgctx_value report;
    for (int i = 0; i < 4; i++) {
        OK(rgctx_runtime_report(runtime, assembly, formats[i][0], &report));
        assert(strstr(report.of.string, formats[i][1]) && strstr(report.of.string, "Echo.NameOf"));
        rgctx_value_clear(&report);
    }
    FAILS(rgctx_runtime_report(runtime, assembly, "yaml", &report), INVALID_ARGUMENT);
    FAILS(rgctx_runtime_report(runtime, NULL, "text", &report), INVALID_ARGUMENT);
}

static void the_host_says_when_to_collect(void) {
    bool answer;
    rgctx_method *churn = method("Host", "Churn");
    OK(rgctx_runtime_begin_no_collection(runtime, 20 << 20, &answer));
    assert(answer);
    OK(rgctx_method_call(churn, ARGS(RGCTX_INTEGER(20000)), NULL));
    OK(rgctx_runtime_end_no_collection(runtime, &answer));
    assert(answer);
    OK(rgctx_runtime_collect_for(runtime, 0, &answer));
    assert(answer);
    OK(rgctx_runtime_collect_for(runtime, UINT64_MAX, &answer));
    assert(!answer);
    FAILS(rgctx_runtime_collect_for(runtime, 0, NULL), INVALID_ARGUMENT);
}

int main(int count, char **arguments) {
    rgctx_config *config = rgctx_config_new();
    rgctx_assembly *assembly;
    rgctx_value json;
    assert(count == 2);
    OK(rgctx_config_class_library(config, "builtin"));
    const char *policies[] = {"off", "reference", "partial", "layout"};
    for (int i = 0; i < 4; i++) OK(rgctx_config_sharing(config, policies[i]));
    OK(rgctx_config_output(config, 1, print, printed));
    OK(rgctx_config_output(config, 2, print, printed));
    OK(rgctx_config_record(config, true));
    OK(rgctx_config_collector_thread(config, false));
    OK(rgctx_config_optimizer_thread(config, false));
    /* A folder that cannot be made is no error. */
    OK(rgctx_config_cache(config, "/dev/null/cache"));
    OK(rgctx_runtime_new(config, &runtime));
    OK(rgctx_runtime_load(runtime, arguments[1], &assembly));

    bad_arguments_are_errors();
    structs_and_arrays_travel_as_bytes();
    a_callback_answers_or_throws();
    OK(rgctx_method_call(method("Echo", "Print"), ARGS(RGCTX_STRING("abc")), NULL));
    assert(!strcmp(printed, "abc3"));
    OK(rgctx_runtime_statistics(runtime, &json));
    assert(strstr(json.of.string, "methods_compiled") && strlen(json.of.string) == json.length);
    a_report_comes_in_each_format(assembly);
    the_host_says_when_to_collect();

    rgctx_method *quit = method("Misdeeds", "Exit");
    FAILS(rgctx_method_call(quit, NULL, 0, NULL), EXITED);
    assert(rgctx_error_exit_code() == 42 && releases == 0);
    rgctx_runtime_free(runtime);
    FAILS(rgctx_method_call(quit, NULL, 0, NULL), DROPPED);
    assert(releases == 1);
    return 0;
}
