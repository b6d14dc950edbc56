// What an engine needs of the C interface. The arguments are the path of engine.exe, and the class library.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checks.h"

#define VEC3 "{float, float, float}"
#define MATRIX "{float[4][4]}"
#define BODY "{" VEC3 "," VEC3 ", bool, double}"

typedef struct { float x, y, z; } vec3;
typedef struct { float m[4][4]; } matrix;
typedef struct { vec3 position, velocity; bool is_awake; double mass; } body;
typedef struct { int32_t id; double weight; } mixed;

static rgctx_assembly *assembly;
static rgctx_status status;
static int releases, thread_exceptions, failures, notices;
static char asked[32];

static rgctx_pointer function(const char *owner, const char *name, const char *signature) {
    rgctx_function *made;
    OK(rgctx_method_function(method(owner, name), signature, &made));
    return rgctx_function_pointer(made);
}

static void bind(const char *owner, const char *name, const char *signature, rgctx_pointer body, void *data) {
    OK(rgctx_method_bind_function(method(owner, name), signature, body, data, NULL));
}

static rgctx_value call(const char *owner, const char *name, const rgctx_value *arguments, size_t count) {
    rgctx_value result;
    OK(rgctx_method_call(method(owner, name), arguments, count, &result));
    return result;
}

static void count_one(void *counter) { ++*(int *)counter; }

static void methods_are_plain_functions(void) {
    int32_t (*divide)(int32_t, int32_t, rgctx_status *) =
        (int32_t(*)(int32_t, int32_t, rgctx_status *))function("Plain", "Divide", "int32(int32, int32)");
    assert(divide(6, 3, NULL) == 2 && divide(8, 2, &status) == 4 && status == RGCTX_STATUS_OK);
    assert(divide(1, 0, &status) == 0 && status == RGCTX_STATUS_EXCEPTION);
    assert(!strcmp(rgctx_error_exception_type(), "System.DivideByZeroException"));
    assert(((int8_t(*)(int8_t, rgctx_status *))function("Plain", "Negate", "int8(int8)"))(5, NULL) == -5);

    vec3 sum = ((vec3(*)(vec3, vec3, rgctx_status *))function("Plain", "Sum", VEC3 "(" VEC3 ", {float[3]})"))(
        (vec3){1, 2, 3}, (vec3){4, 5, 6}, NULL);
    assert(sum.x == 5 && sum.y == 7 && sum.z == 9);
    mixed heavier = ((mixed(*)(mixed, rgctx_status *))function("Plain", "Heavier", "{int32, double}({int32, double})"))(
        (mixed){2, 0.5}, NULL);
    assert(heavier.id == 2 && heavier.weight == 2.5);
    matrix swapped = ((matrix(*)(matrix, float, rgctx_status *))function("Plain", "Swap", MATRIX "(" MATRIX ", float)"))(
        (matrix){{{1}, {7}, {0}, {0}}}, 9, NULL);
    assert(swapped.m[0][0] == 1 && swapped.m[0][1] == 7 && swapped.m[3][3] == 9);
    ((void (*)(vec3 *, float, rgctx_status *))function("Vec3", "Scale", "void(" VEC3 "*, float)"))(&sum, 2, NULL);
    assert(sum.z == 18);
}

static void pointers_and_spans_are_not_copied(void) {
    body bodies[2] = {{.velocity = {2, 0, 0}, .mass = 1}, {.velocity = {4, 0, 0}}};
    int32_t count;
    void (*wake)(body *, int32_t *, rgctx_status *) =
        (void (*)(body *, int32_t *, rgctx_status *))function("Plain", "Wake", "void(" BODY "*, int32*)");
    wake(bodies, &count, NULL);
    assert(bodies[0].is_awake && bodies[0].mass == 2 && count == 7);
    wake(NULL, &count, &status);
    FAILS(status, INVALID_ARGUMENT);

    void (*step)(rgctx_span, float, rgctx_status *) =
        (void (*)(rgctx_span, float, rgctx_status *))function("Spans", "Step", "void(" BODY "[], float)");
    step((rgctx_span){bodies, 2}, 0.5f, NULL);
    assert(bodies[0].position.x == 1 && bodies[1].position.x == 2);
    step((rgctx_span){bodies, SIZE_MAX}, 0.5f, &status);
    FAILS(status, INVALID_ARGUMENT);
}

static void functions_take_objects_and_strings(void) {
    rgctx_object *player, *name, *given, *made = (rgctx_object *)&status; // It is for `out`, and so is never read.
    rgctx_value text;
    size_t length;
    OK(rgctx_method_construct(method("Player", ".ctor"), NULL, 0, &player));
    int32_t (*update)(rgctx_object *, int32_t, rgctx_status *) =
        (int32_t(*)(rgctx_object *, int32_t, rgctx_status *))function("IUpdated", "Update", "int32(object, int32)");
    assert(update(player, 5, NULL) == 15);
    update(NULL, 5, &status);
    assert(!strcmp(rgctx_error_exception_type(), "System.NullReferenceException"));

    text = ((rgctx_value(*)(rgctx_value, rgctx_status *))function("Plain", "Echo", "value(value)"))(
        RGCTX_SIZED_STRING("a\0bc", 3), NULL);
    assert(text.kind == RGCTX_KIND_STRING && text.length == 3 && !memcmp(text.of.string, "a\0b", 4));
    rgctx_value again = call("Plain", "Echo", &text, 1), own = RGCTX_STRING("a\0b");
    assert(again.length == 3 && !memcmp(again.of.string, "a\0b", 4));
    rgctx_value_clear(&again);
    own.length = 3; // In a value of yours it means nothing.
    assert(call("Plain", "Echo", &own, 1).length == 1);
    rgctx_value_clear(&text);

    OK(rgctx_object_box(type("System.String"), RGCTX_STRING("go"), &given));
    update(given, 5, &status);
    FAILS(status, MISMATCH);
    name = given;
    assert(((bool (*)(rgctx_object **, rgctx_object **, rgctx_status *))function("Plain", "Rename", "bool(object*, object*)"))(
        &name, &made, NULL));
    OK(rgctx_object_unbox(name, &text));
    OK(rgctx_array_length(made, &length));
    assert(name != given && !strcmp(text.of.string, "go!") && length == 3);
}

static void a_wrong_signature_is_refused(void) {
    rgctx_function *made;
    rgctx_method *sum = method("Plain", "Sum");
    const char *malformed[] = {"", "int32", "int32(", "int32(void, int32)", "{}()", "float*()", "void({float[0]})", "void()x",
        "void({float[99999999999][99999999999]})", "void(data)"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        FAILS(rgctx_method_function(sum, malformed[i], &made), INVALID_ARGUMENT);
    FAILS(rgctx_method_function(sum, VEC3 "(" VEC3 ")", &made), MISMATCH);
    FAILS(rgctx_method_function(sum, VEC3 "(" VEC3 "*," VEC3 ")", &made), MISMATCH);
    FAILS(rgctx_method_function(sum, VEC3 "(" VEC3 ", {float, int32, float})", &made), MISMATCH);
    assert(strstr(rgctx_error_text(), "'Vec3' has float32 at byte 4 where the host's type has int32 at byte 4"));
}

static int32_t ask(void *factor, int32_t question, rgctx_status *outcome) {
    if (question < 0) *outcome = rgctx_fail("negative");
    return question * *(int *)factor;
}

static matrix transform(void *data, matrix m, vec3 *point, rgctx_status *outcome) {
    (void)data, (void)outcome;
    point->x += 0.25f;
    m.m[0][0] = m.m[3][3];
    return m;
}

static void copy(void *data, rgctx_span to, rgctx_span from, rgctx_status *outcome) {
    (void)data, (void)outcome;
    memmove(to.start, from.start, from.length * sizeof(int32_t));
}

static bool find(void *data, rgctx_value key, rgctx_object **found, rgctx_status *outcome) {
    (void)data;
    assert(!*found);
    *outcome = rgctx_object_box(type("System.String"), key, found);
    return true;
}

static rgctx_value name_of(void *name, rgctx_status *outcome) {
    (void)outcome;
    return RGCTX_STRING(name);
}

static rgctx_status bind_name_of(void *data, const rgctx_method *instance) {
    rgctx_type **arguments;
    size_t count;
    (void)data;
    OK(rgctx_method_type_arguments(instance, &arguments, &count));
    char *name = rgctx_type_equals(arguments[0], type("Vec3")) ? "vector" : "other";
    rgctx_list_free(arguments);
    return rgctx_method_bind_function(instance, "value()", (rgctx_pointer)name_of, name, NULL);
}

static void plain_functions_are_internal_calls(void) {
    static int factor = 3;
    int32_t copied[6];
    rgctx_type *number = type("System.Int32"), *func;
    rgctx_object *triple;
    rgctx_method *invoke;
    rgctx_value result;
    bind("Natives", "Ask", "int32(int32)", (rgctx_pointer)ask, &factor);
    assert(call("Natives", "Ask", ARGS(RGCTX_INTEGER(4))).of.integer == 12);
    FAILS(rgctx_method_call(method("Natives", "Ask"), ARGS(RGCTX_INTEGER(-1)), NULL), EXCEPTION);
    assert(!strcmp(rgctx_error_exception_message(), "negative"));
    FAILS(rgctx_method_bind_function(method("Natives", "Ask"), "int64(int32)", (rgctx_pointer)ask, &failures, count_one), MISMATCH);
    assert(failures-- == 1);

    bind("Natives", "Transform", MATRIX "(" MATRIX "," VEC3 "*)", (rgctx_pointer)transform, NULL);
    assert(call("Natives", "UseTransform", NULL, 0).of.real == 6.25);
    bind("Spans", "Copy", "void(int32[], int32[])", (rgctx_pointer)copy, NULL);
    result = call("Spans", "CopyWithin", ARGS(RGCTX_INTEGER(0), RGCTX_INTEGER(4), RGCTX_INTEGER(2)));
    OK(rgctx_object_to_bytes(result.of.object, copied, sizeof copied));
    assert(copied[0] == 4 && copied[1] == 5 && copied[2] == 2);
    bind("Natives", "Find", "bool(value, object*)", (rgctx_pointer)find, NULL);
    assert(!strcmp(call("Natives", "UseFind", ARGS(RGCTX_STRING("key"))).of.string, "key"));
    OK(rgctx_method_bind_each(method("Natives", "NameOf"), bind_name_of, NULL, NULL));
    assert(!strcmp(call("Natives", "UseNames", NULL, 0).of.string, "other vector other"));

    OK(rgctx_type_instantiate(type("System.Func`2"), (rgctx_type *[]){number, number}, 2, &func));
    OK(rgctx_delegate_of_function(func, "int32(int32)", (rgctx_pointer)ask, &factor, NULL, &triple));
    OK(rgctx_type_method(func, "Invoke", &invoke));
    OK(rgctx_method_call(invoke, ARGS(RGCTX_OBJECT(triple), RGCTX_INTEGER(5)), &result));
    assert(result.of.integer == 15);
}

static mixed weigh(void *data, int8_t a, uint16_t b, vec3 v, double by, mixed m, rgctx_status *outcome) {
    (void)data, (void)outcome;
    return (mixed){a + b + m.id, (v.x + v.y + v.z) * by + m.weight};
}

static vec3 spread(void *data, float x, int16_t y, uint8_t z, int64_t more, rgctx_status *outcome) {
    (void)data, (void)outcome;
    return (vec3){x, y, z + (more >> 38)};
}

static matrix scaling(void *data, vec3 *by, rgctx_status *outcome) {
    (void)data, (void)outcome;
    return (matrix){{{by->x}, {0, by->y}, {0, 0, by->z}, {0, 0, 0, 1}}};
}

static int8_t least(void *data, rgctx_status *outcome) {
    (void)data, (void)outcome;
    return INT8_MIN;
}

static void internal_calls_take_values_in_registers(void) {
    bind("Registers", "Weigh", "{int32, double}(int8, uint16," VEC3 ", double, {int32, double})", (rgctx_pointer)weigh, NULL);
    bind("Registers", "Spread", VEC3 "(float, int16, uint8, int64)", (rgctx_pointer)spread, NULL);
    bind("Registers", "Scaling", MATRIX "(" VEC3 "*)", (rgctx_pointer)scaling, NULL);
    bind("Registers", "Least", "int8()", (rgctx_pointer)least, NULL);
    assert(!strcmp(call("Registers", "Use", NULL, 0).of.string, "1 -2 204 60001 411 204 -128"));
}

static void release_width(void *width) {
    free(width);
    releases++;
}

static rgctx_object *load(void *constructor, int32_t width, rgctx_status *outcome) {
    rgctx_object *texture;
    int32_t *own = malloc(sizeof width);
    *own = width;
    OK(rgctx_method_construct(constructor, NULL, 0, &texture));
    *outcome = rgctx_object_set_data(texture, own, release_width);
    return texture;
}

static int32_t width_of(void *data, int32_t *own, rgctx_status *outcome) {
    (void)data, (void)outcome;
    return *own;
}

static void objects_own_data(void) {
    rgctx_value kept;
    rgctx_weak *weak;
    rgctx_object *again;
    void *data;
    bind("Texture", "Load", "object(int32)", (rgctx_pointer)load, method("Texture", ".ctor"));
    bind("Texture", "get_Width", "int32(data)", (rgctx_pointer)width_of, NULL);
    call("Texture", "LoadAndForget", ARGS(RGCTX_INTEGER(10)));
    assert(call("Texture", "Collect", NULL, 0).of.integer == 10 && releases >= 8);

    OK(rgctx_type_get(type("Texture"), "Kept", &kept));
    OK(rgctx_weak_new(kept.of.object, &weak));
    rgctx_value_clear(&kept);
    OK(rgctx_weak_object(weak, &again));
    OK(rgctx_object_data(again, &data));
    assert(*(int32_t *)data == 9);
    OK(rgctx_object_clear_data(again));
    FAILS(rgctx_object_data(again, &data), MISMATCH);
    FAILS(rgctx_method_call(method("Texture", "get_Width"), ARGS(RGCTX_OBJECT(again)), NULL), EXCEPTION);
    OK(rgctx_object_set_data(again, &releases, count_one));
    rgctx_weak_free(weak);
}

static void components_are_discovered(void) {
    rgctx_type **types, **interfaces, *player = NULL, *base;
    rgctx_attribute *attribute, **attributes;
    rgctx_object *mark, *object;
    rgctx_field *health, **fields;
    rgctx_property *title;
    rgctx_method **methods;
    rgctx_type_traits traits;
    rgctx_value value;
    size_t count;
    OK(rgctx_assembly_types(assembly, &types, &count));
    for (size_t i = 0; i < count && !player; i++) {
        OK(rgctx_type_attribute(types[i], type("ComponentAttribute"), &attribute));
        if (attribute) player = types[i], types[i] = NULL;
    }
    rgctx_list_free(types);
    assert(rgctx_type_equals(player, type("Player")));
    OK(rgctx_attribute_instantiate(attribute, &mark));
    OK(rgctx_object_get(mark, "Order", &value));
    assert(value.of.integer == 2);

    OK(rgctx_type_base(player, &base));
    OK(rgctx_type_describe(base, &traits));
    OK(rgctx_type_interfaces(player, &interfaces, &count));
    assert(traits.is_abstract && !traits.is_interface && count == 1 && rgctx_type_equals(interfaces[0], type("IUpdated")));
    OK(rgctx_type_methods(interfaces[0], &methods, &count));
    OK(rgctx_method_name(methods[0], &value));
    assert(!strcmp(value.of.string, "Update"));
    OK(rgctx_type_fields(player, &fields, &count));
    OK(rgctx_field_attributes(fields[0], &attributes, &count));
    assert(count == 1);
    rgctx_list_free(interfaces), rgctx_list_free(methods), rgctx_list_free(fields), rgctx_list_free(attributes);

    OK(rgctx_method_construct(method("Player", ".ctor"), NULL, 0, &object));
    OK(rgctx_type_field(player, "Health", &health));
    OK(rgctx_field_set(health, object, RGCTX_INTEGER(3)));
    OK(rgctx_field_get(health, object, &value));
    assert(value.of.integer == 3);
    FAILS(rgctx_field_get(health, NULL, &value), MISMATCH);
    OK(rgctx_type_property(player, "Title", &title));
    OK(rgctx_property_set(title, object, RGCTX_STRING("hero")));
    OK(rgctx_property_get(title, object, &value));
    assert(!strcmp(value.of.string, "the hero"));
}

static rgctx_status call_static(void *method) { return rgctx_method_call(method, NULL, 0, NULL); }

static void note(void *counter, rgctx_status error) {
    assert(error == RGCTX_STATUS_EXCEPTION && !strcmp(rgctx_error_exception_type(), "System.FormatException"));
    count_one(counter);
}

static void resolve(void *data, const char *name, rgctx_answer *answer) {
    (void)data;
    snprintf(asked, sizeof asked, "%s", name);
    if (strcmp(name, "plugin")) return;
    static char bytes[1 << 16];
    FILE *file = fopen("examples/plugin/plugin.dll", "rb");
    OK(rgctx_answer_set(answer, bytes, fread(bytes, 1, sizeof bytes, file)));
    fclose(file);
}

static int32_t run_scripts(void *hog, rgctx_status *outcome) {
    (void)outcome;
    FAILS(rgctx_runtime_with_timeout(runtime, 20000, call_static, hog), TIMED_OUT);
    return 0;
}

static void the_host_is_in_control(void) {
    bind("Loop", "RunScripts", "int32()", (rgctx_pointer)run_scripts, method("Loop", "Hog"));
    assert(call("Loop", "Frame", NULL, 0).of.integer);
    FAILS(rgctx_runtime_with_timeout(runtime, 20000, call_static, method("Plain", "Spin")), TIMED_OUT);
    FAILS(rgctx_runtime_scope(runtime, call_static, method("Plain", "Add")), MISMATCH);
    OK(rgctx_runtime_scope(runtime, call_static, method("Unruly", "OnThread")));
    assert(thread_exceptions >= 1);
    type("Plugin, plugin");
    assert(!strcmp(asked, "plugin"));
}

static rgctx_object *next_frame(void *scheduler, rgctx_status *outcome) {
    rgctx_object *task = NULL;
    *outcome = rgctx_scheduler_next_pump(scheduler, &task);
    return task;
}

static void scripts_await_frames(void) {
    rgctx_scheduler *scheduler;
    rgctx_value result;
    bool has_completed;
    OK(rgctx_runtime_scheduler(runtime, &scheduler));
    bind("Scripts", "NextFrame", "object()", (rgctx_pointer)next_frame, scheduler);
    rgctx_object *task = call("Scripts", "Count", ARGS(RGCTX_STRING("a"), RGCTX_INTEGER(2))).of.object;
    call("Scripts", "ThrowLater", NULL, 0);
    OK(rgctx_task_notify(task, count_one, &notices));
    OK(rgctx_scheduler_pump(scheduler, 0, note, &failures));
    OK(rgctx_task_result(task, &has_completed, &result));
    assert(!has_completed && notices == 0);
    FAILS(rgctx_scheduler_pump(scheduler, 3600000000u, note, &failures), EXCEPTION);
    OK(rgctx_task_result(task, &has_completed, &result));
    assert(has_completed && result.of.integer == 2 && notices == 1 && failures == 1);
}

int main(int count, char **arguments) {
    rgctx_config *config = rgctx_config_new();
    rgctx_function *add;
    assert(count == 3 && !strcmp(rgctx_version(), RGCTX_VERSION));
    OK(rgctx_config_class_library(config, arguments[2]));
    OK(rgctx_config_property(config, "System.Globalization.Invariant", "true"));
    OK(rgctx_config_on_thread_exception(config, note, &thread_exceptions, NULL));
    OK(rgctx_config_resolver(config, resolve, NULL, NULL));
    OK(rgctx_runtime_new(config, &runtime));
    OK(rgctx_runtime_load(runtime, arguments[1], &assembly));

    methods_are_plain_functions();
    pointers_and_spans_are_not_copied();
    functions_take_objects_and_strings();
    a_wrong_signature_is_refused();
    plain_functions_are_internal_calls();
    internal_calls_take_values_in_registers();
    objects_own_data();
    components_are_discovered();
    the_host_is_in_control();
    scripts_await_frames();

    OK(rgctx_method_function(method("Plain", "Add"), "int32(int32, int32)", &add));
    rgctx_runtime_free(runtime);
    assert(releases == 11);
    assert(((int32_t(*)(int32_t, int32_t, rgctx_status *))rgctx_function_pointer(add))(1, 2, &status) == 0);
    FAILS(status, DROPPED);
    rgctx_function_free(add);
    return 0;
}
