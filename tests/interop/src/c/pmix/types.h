/* The C structs of libpmix's types, described once for spelling and for filling. */
#ifndef PEER_PMIX_TYPES_H
#define PEER_PMIX_TYPES_H

#include <pmix.h>

/* pmix_kval_t and pmix_buffer_t are not in the public headers. */
#include "src/include/pmix_config.h"
#include "src/mca/bfrops/bfrops_types.h"

#include "../peer.h"

#ifndef PMIX_BUFFER
#define PMIX_BUFFER 26
#endif

#define NUM_TYPES 70
#define AT(type, base, offset) (*(type *)((char *)(base) + (offset)))

enum kind {
    UNSIGNED,
    SIGNED,
    BOOLEAN,
    FLOAT,
    DOUBLE,
    STRING,
    NSPACE,
    STRUCT,
    VALUE,
    ARRAY,
    NOTHING,
    CPUSET,
    TOPOLOGY
};

/* How a struct holds a field. A LIST or HEX has its length in another. */
enum shape { ONE, BOXED, CHARS, STRINGS, LIST, HEX };

struct field {
    const char *name;
    enum shape shape;
    int type;
    size_t offset;
    size_t size;
    const char *count;
    size_t count_offset;
};

struct type {
    const char *name;
    enum kind kind;
    size_t size;
    const struct field *fields;
};

/* By id. Retired ids have no name. */
extern const struct type TYPES[NUM_TYPES];

/* Whether a pmix_value_t holds this type behind a pointer. */
bool is_boxed(int type);

#endif
