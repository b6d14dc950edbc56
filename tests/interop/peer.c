// The C side of the programs in this folder. Each result depends on every argument, and on its place.
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

// convention.cs

typedef struct { int8_t a, b, c; } Bytes;
typedef struct { float x, y, z; } Floats;
typedef struct { double x; int32_t n; } DoubleInt;
typedef struct { int32_t n; float x; double y; } SharedWord;
typedef struct { int64_t a, b; } Longs;
typedef struct { int64_t a; double x; int16_t b; } Large;
typedef struct __attribute__((packed)) { int8_t a; int32_t b; } Packed;
typedef union { float x; int32_t bits; } Union;
typedef struct { float items[4]; } Vector;

// Steps a struct on, lets the callback do so, and steps it on again.
#define RELAY(T, STEP) \
    T relay_##T(int32_t k, T s, double after, T (*callback)(int32_t, T, double)) { \
        STEP; s = callback(k, s, after); STEP; return s; \
    }
RELAY(Bytes, (s.a += k, s.b -= k, s.c *= 2))
RELAY(Floats, (s.x += k, s.y -= k, s.z *= 2))
RELAY(DoubleInt, (s.x += k, s.n *= 2))
RELAY(SharedWord, (s.n += k, s.x -= k, s.y *= 2))
RELAY(Longs, (s.a += k, s.b *= 2))
RELAY(Large, (s.a += k, s.x -= k, s.b *= 2))
RELAY(Packed, (s.a += k, s.b *= 2))
RELAY(Union, (s.x += k))
RELAY(Vector, (s.items[0] += k, s.items[3] *= 2))

#define SCALAR(NAME, T) T relay_##NAME(T value, T (*callback)(T)) { return callback(value - 1) - 1; }
SCALAR(sbyte, int8_t)
SCALAR(ushort, uint16_t)
SCALAR(long, int64_t)
SCALAR(float, float)
SCALAR(double, double)

// Declared with short parameters on the managed side, to see how they are extended.
int64_t extended(int32_t a, int32_t b, int32_t c, int32_t d) { return (int64_t)a + b + c + d; }

// The struct needs two integer registers when one is left, and `f` then takes that one.
typedef double Crowd(int32_t, int32_t, int32_t, int32_t, int32_t, Longs, int32_t, int64_t,
                     double, double, double, double, double, double, double, Floats, float, double);
double crowd(int32_t a, int32_t b, int32_t c, int32_t d, int32_t e, Longs s, int32_t f, int64_t g,
             double p, double q, double r, double t, double u, double v, double w, Floats z, float x, double y) {
    double all[] = {a, b, c, d, e, s.a, s.b, f, g, p, q, r, t, u, v, w, z.x, z.y, z.z, x, y}, sum = 0;
    for (int i = 0; i < 21; i++) sum += all[i] * (i + 1);
    return sum;
}
double call_crowd(Crowd *callback) {
    return callback(1, 2, 3, 4, 5, (Longs){6, 7}, 8, 9, 10, 11, 12, 13, 14, 15, 16, (Floats){17, 18, 19}, 20, 21);
}

double variadic(int32_t count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) sum = sum * 10 + va_arg(list, double);
    va_end(list);
    return sum;
}

// Takes no notice of its arguments, however many there are.
int32_t misalignment(void) { return ((uintptr_t)__builtin_frame_address(0) + 2 * sizeof(void *)) % 16; }

// marshalling.cs

typedef struct { int32_t x, y; } Point;
typedef struct {
    int32_t flag; int8_t small; char letter; char *name; char code[4]; int16_t numbers[3]; Point at;
} Record;

int32_t identity(int32_t value) { return value; }
int32_t suffixedW(void) { return 'W'; }
int32_t byte_count(const char *text) { return text ? (int32_t)strlen(text) : -1; }
int32_t unit_sum(const uint16_t *text) { return *text ? *text + unit_sum(text + 1) : 0; }
char *greeting(const char *name) {
    char *text = malloc(strlen(name) + 7);
    sprintf(text, "hello %s", name);
    return text;
}
void replace(char **text) { char *old = *text; *text = greeting(old ? old : "nobody"); free(old); }
void shout(char *text) { strcat(text, "!"); }
void shout_wide(uint16_t *text) { while (*text) text++; text[0] = 0x203c; text[1] = 0; }
void negate(int32_t *items, int32_t count) { while (count--) items[count] = !items[count]; }
int32_t total_length(char **texts, int32_t count) {
    return count ? byte_count(*texts) + total_length(texts + 1, count - 1) : 0;
}
int32_t swap(Point *point) { if (!point) return 0; *point = (Point){point->y, point->x}; return 1; }
int32_t digest(Record r) { return r.flag + r.small + r.letter + strlen(r.name) + strlen(r.code) + r.numbers[2] + r.at.y; }
void revise(Record *r) {
    r->flag = !r->flag; r->letter++; replace(&r->name); r->code[0] = 'X'; r->numbers[1] = -2; swap(&r->at);
}
intptr_t next_handle(intptr_t handle) { return handle + 1; }
void open_handle(intptr_t *handle) { *handle = 40; }
int32_t fail(int32_t error) { errno = error; return -1; }

// callbacks.cs

typedef int32_t Unary(int32_t);
static int32_t twice(int32_t value) { return 2 * value; }
Unary *get_twice(void) { return twice; }
int32_t is_twice(Unary *function) { return function == twice; }

static int32_t finished;
int32_t sum_of(Unary *function, int32_t count) {
    int32_t sum = 0;
    for (int32_t i = 1; i <= count; i++) sum += function(i);
    finished++;
    return sum;
}
int32_t finished_sums(void) { return finished; }

static void *run(void *function) { return (void *)(intptr_t)((Unary *)function)(21); }
int32_t on_new_thread(Unary *function) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, run, (void *)function);
    pthread_join(thread, &result);
    return (int32_t)(intptr_t)result;
}

static Unary *pending;
static void run_pending(void) { pending(21); }
// After the call on a coroutine, it runs `then` on another thread.
void on_new_stack(Unary *function, Unary *then) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = malloc(4 << 20), .ss_size = 4 << 20};
    callee.uc_link = &caller;
    pending = function;
    makecontext(&callee, run_pending, 0);
    swapcontext(&caller, &callee);
    free(callee.uc_stack.ss_sp);
    on_new_thread(then);
}

int32_t visit(char *(*visitor)(const char *, int32_t *, int32_t, Point *, int32_t *)) {
    int32_t items[] = {1, 2, 3}, flag = 0;
    Point point = {4, 5};
    char *answer = visitor("na\xc3\xafve", items, 3, &point, &flag);
    int32_t result = strlen(answer) * 1000 + items[2] * 100 + point.x * 10 + flag;
    free(answer);
    return result;
}

// forms.cs, references.cs, marshalers.cs and extensions.cs

// Lets a managed function that takes raw words play either side of a call.
intptr_t relay(intptr_t (*function)(intptr_t, intptr_t), intptr_t a, intptr_t b) { return function(a, b); }

int32_t spelled(void) { return '-'; }
int32_t spelledA(void) { return 'A'; }
int32_t spelledW(void) { return 'W'; }

typedef struct { uint16_t reserved; uint8_t scale, sign; uint32_t high; uint64_t low; } Decimal;
typedef struct { uint32_t a; uint16_t b, c; uint8_t d[8]; } Guid;
RELAY(Decimal, (s.low += k, s.scale++))
RELAY(Guid, (s.a += k, s.d[7]++))

#ifdef __i386__
#define STDCALL __attribute__((stdcall))
#else
#define STDCALL
#endif
int32_t sum_stdcall(int32_t (STDCALL *function)(int32_t, int64_t)) {
    int32_t sum = 0;
    for (int32_t i = 1; i <= 100; i++) sum += function(i, 2);
    return sum;
}
