// What the two sides of embedding.rs that are in C share.
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 50, CALLS = 10000, ELEMENTS = 10000 };

typedef struct { float x, y, z; } vec3;

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

// Prints the least time of a call. `work` makes `CALLS` of them, and leaves that number in `sum`.
#define MEASURE(name, type, work) do { \
    double best = INFINITY; \
    for (int round = 0; round < ROUNDS; round++) { \
        type sum = 0; \
        double start = nanoseconds(); \
        work; \
        best = fmin(best, (nanoseconds() - start) / CALLS); \
        assert(sum == CALLS); \
    } \
    printf("%s %f\n", name, best); \
} while (0)

#define REPEAT for (int call = 0; call < CALLS; call++)
