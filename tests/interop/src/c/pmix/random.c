/* Seeded values of libpmix's types, with every arm that it can pack. */
#include "types.h"

/* How many values and data arrays surround the one being filled. */
static int depth;

static bool holds_values(int type) {
    return type == PMIX_VALUE || type == PMIX_INFO || type == PMIX_PDATA || type == PMIX_APP ||
           type == PMIX_QUERY || type == PMIX_KVAL;
}

static int random_type(void) {
    for (;;) {
        int type = below(8) ? below(is_v3 ? PMIX_ENVAR + 1 : NUM_TYPES) : PMIX_DATA_ARRAY;
        bool nests = holds_values(type) || type == PMIX_DATA_ARRAY;
        if (TYPES[type].name && !(nests && depth > 4)) return type;
    }
}

static void fill_value(pmix_value_t *value) {
    /* A value has no room for the first two kinds, and packs the third from the wrong address. */
    do value->type = random_type();
    while (holds_values(value->type) || value->type == PMIX_BUFFER ||
           value->type == PMIX_DATA_BUFFER);
    depth++;
    if (is_boxed(value->type)) value->data.ptr = random_slots(value->type, 1);
    else fill(value->type, &value->data);
    depth--;
}

static void fill_array(pmix_data_array_t *array) {
    array->type = random_type();
    array->size = below(4);
    depth++;
    array->array = random_slots(array->type, array->size);
    depth--;
}

static void fill_struct(int type, void *slot) {
    for (const struct field *field = TYPES[type].fields; field->name; field++) {
        void *member = (char *)slot + field->offset;
        size_t count = 0;
        switch (field->shape) {
        case ONE: fill(field->type, member); break;
        case BOXED: *(void **)member = random_slots(field->type, 1); break;
        case CHARS: strcpy(member, random_text(field->size - 1)); break;
        case STRINGS: *(char ***)member = random_strings(); break;
        case HEX: *(void **)member = random_bytes(&count); break;
        case LIST:
            /* The library packs a node's disks and interfaces from the wrong address. */
            count = type == PMIX_NODE_STATS ? 0 : below(4);
            *(void **)member = random_slots(field->type, count);
            break;
        }
        if (field->count) AT(size_t, slot, field->count_offset) = count;
    }
}

static char *random_regex(void) {
    static const char *NOTATIONS[] = {"raw:[", "pmix["};
    char *regex;
    if (asprintf(&regex, "%snode[%d:1-%d]]", PICK(NOTATIONS), below(9), below(1 << below(30))) < 0)
        die("out of memory");
    return regex;
}

void fill(int type, void *slot) {
    switch (TYPES[type].kind) {
    case NOTHING: break;
    case BOOLEAN: *(bool *)slot = below(2); break;
    case UNSIGNED:
    case SIGNED: fill_integer(slot, slot_size(type)); break;
    case FLOAT: *(float *)slot = random_real(); break;
    case DOUBLE: *(double *)slot = random_real(); break;
    case STRING:
        *(char **)slot = type == PMIX_REGEX ? random_regex() : random_text_or_null();
        break;
    case NSPACE: strcpy(slot, random_text(PMIX_MAX_NSLEN)); break;
    case STRUCT: fill_struct(type, slot); break;
    case VALUE: fill_value(slot); break;
    case ARRAY: fill_array(slot); break;
    case TOPOLOGY: ((pmix_topology_t *)slot)->topology = random_topology(); break;
    /* The library fails to pack a set that is not empty. */
    case CPUSET: ((pmix_cpuset_t *)slot)->bitmap = below(2) ? hwloc_bitmap_alloc() : NULL; break;
    }
}
