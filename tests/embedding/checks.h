// What the hosts in C have in common. Each sets `runtime` first.
#include <assert.h>

#include "rgctx.h"

#define OK(call) assert((call) == RGCTX_STATUS_OK)
#define FAILS(call, status) assert((call) == RGCTX_STATUS_##status)
#define ARGS(...) (rgctx_value[]){__VA_ARGS__}, sizeof((rgctx_value[]){__VA_ARGS__}) / sizeof(rgctx_value)

static rgctx_runtime *runtime;

static rgctx_type *type(const char *name) {
    rgctx_type *found;
    OK(rgctx_runtime_find_type(runtime, name, &found));
    return found;
}

static rgctx_method *method(const char *owner, const char *name) {
    rgctx_method *found;
    OK(rgctx_type_method(type(owner), name, &found));
    return found;
}
