// Mono's side of embedding.rs. It calls through unmanaged thunks, which are Mono's fastest way in, and take a struct in a
// box that is made beforehand. Arguments: plugin.dll and Embedding.dll.
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>

#include "embedding.h"

static void *thunk(MonoImage *image, const char *class, const char *name) {
    return mono_method_get_unmanaged_thunk(mono_class_get_method_from_name(mono_class_from_name(image, "", class), name, -1));
}

static int host_add(int a, int b) { return a + b; }

int main(int count, char **arguments) {
    assert(count == 3);
    MonoException *exception;
    double start = nanoseconds();
    MonoDomain *domain = mono_jit_init("embedding");
    double created = nanoseconds() - start;
    MonoImage *image = mono_assembly_get_image(mono_domain_assembly_open(domain, arguments[1]));
    int (*add)(int, int, MonoException **) = thunk(image, "Plugin", "Add");
    assert(add(1, 2, &exception) == 3);
    printf("create %f\nfirst-call %f\n", created / 1e3, (nanoseconds() - start) / 1e3);

    image = mono_assembly_get_image(mono_domain_assembly_open(domain, arguments[2]));
    add = thunk(image, "Calls", "Add");
    MEASURE("scalars", int, REPEAT sum = add(sum, 1, &exception));

    float (*dot)(MonoObject *, MonoObject *, MonoException **) = thunk(image, "Calls", "Dot");
    MonoObject *unit = mono_value_box(domain, mono_class_from_name(image, "", "Vec3"), &(vec3){1, 0, 0});
    MEASURE("structs", float, REPEAT sum += dot(unit, unit, &exception));

    int (*next)(MonoObject *, int, MonoException **) = thunk(image, "Counter", "Next");
    MonoObject *counter = mono_object_new(domain, mono_class_from_name(image, "", "Counter"));
    MEASURE("instance", int, REPEAT sum = next(counter, sum, &exception));

    static vec3 all[ELEMENTS] = {{1, 0, 0}};
    float (*ends)(vec3 *, int, MonoException **) = thunk(image, "Calls", "EndsAt");
    MEASURE("span", float, REPEAT sum += ends(all, ELEMENTS, &exception));

    mono_add_internal_call("Calls::HostAdd", host_add);
    int (*call_host)(int, MonoException **) = thunk(image, "Calls", "CallHost");
    MEASURE("host", int, sum = call_host(CALLS, &exception));
    return 0;
}
