// Mono's side of embedding.rs. It calls through an unmanaged thunk, which is Mono's fastest way in.
// Arguments: the assembly, the number of rounds, and the calls in each.
#include <assert.h>
#include <math.h>
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int count, char **arguments) {
    assert(count == 4);
    int rounds = atoi(arguments[2]), calls = atoi(arguments[3]);

    double start = nanoseconds();
    MonoDomain *domain = mono_jit_init("embedding");
    double created = nanoseconds() - start;
    MonoImage *image = mono_assembly_get_image(mono_domain_assembly_open(domain, arguments[1]));
    MonoMethod *method = mono_class_get_method_from_name(mono_class_from_name(image, "", "Plugin"), "Add", 2);
    int (*add)(int, int, MonoException **) = mono_method_get_unmanaged_thunk(method);
    MonoException *exception;
    assert(add(1, 2, &exception) == 3);
    double called = nanoseconds() - start;

    double best = INFINITY;
    for (int round = 0; round < rounds; round++) {
        int sum = 0;
        start = nanoseconds();
        for (int call = 0; call < calls; call++) sum = add(sum, 1, &exception);
        best = fmin(best, (nanoseconds() - start) / calls);
        assert(sum == calls);
    }
    printf("%f %f %f\n", created / 1e3, called / 1e3, best);
    return 0;
}
