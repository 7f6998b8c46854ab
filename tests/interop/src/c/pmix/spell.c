/* libpmix's values as JSON, with only the fields that a reader should get. */
#include "types.h"

void spell_extras(void) {}

static void spell_struct(const struct field *fields, const void *slot) {
    for (const struct field *field = fields; field->name; field++) {
        const void *member = (const char *)slot + field->offset;
        size_t count = field->count ? AT(size_t, slot, field->count_offset) : 0;
        printf("%c\"%s\":", field == fields ? '{' : ',', field->name);
        switch (field->shape) {
        case ONE: spell(field->type, member); break;
        case BOXED: spell(field->type, *(void **)member); break;
        case CHARS: spell_string(member); break;
        case STRINGS: spell_strings(*(char ***)member); break;
        case LIST: spell_slots(field->type, *(void **)member, count); break;
        case HEX: spell_hex(*(void **)member, count); break;
        }
        if (field->count) printf(",\"%s\":%zu", field->count, count);
    }
    putchar('}');
}

static void spell_value(const pmix_value_t *value) {
    printf("{\"type\":\"%s\",\"data\":", TYPES[value->type].name);
    spell(value->type, is_boxed(value->type) ? value->data.ptr : (const void *)&value->data);
    putchar('}');
}

static void spell_array(const pmix_data_array_t *array) {
    printf("{\"type\":\"%s\",\"size\":%zu,\"array\":", TYPES[array->type].name, array->size);
    spell_slots(array->type, array->array, array->type == PMIX_UNDEF ? 0 : array->size);
    putchar('}');
}

static void spell_cpuset(const pmix_cpuset_t *cpuset) {
    char *list = NULL;
    if (cpuset->bitmap) hwloc_bitmap_list_asprintf(&list, cpuset->bitmap);
    printf("{\"bitmap\":");
    spell_string(list);
    putchar('}');
}

static void spell_topology_or_null(const pmix_topology_t *topology) {
    if (topology->topology) spell_topology("topology", topology->topology);
    else printf("{\"topology\":null,\"discovery\":\"\",\"cpubind\":\"\",\"membind\":\"\"}");
}

void spell(int type, const void *slot) {
    switch (TYPES[type].kind) {
    case NOTHING: printf("null"); break;
    case BOOLEAN: printf(*(bool *)slot ? "true" : "false"); break;
    case UNSIGNED: spell_integer(slot, slot_size(type), false); break;
    case SIGNED: spell_integer(slot, slot_size(type), true); break;
    case FLOAT: spell_real(*(float *)slot); break;
    case DOUBLE: spell_real(*(double *)slot); break;
    case STRING: spell_string(*(char **)slot); break;
    case NSPACE: spell_string(slot); break;
    case STRUCT: spell_struct(TYPES[type].fields, slot); break;
    case VALUE: spell_value(slot); break;
    case ARRAY: spell_array(slot); break;
    case CPUSET: spell_cpuset(slot); break;
    case TOPOLOGY: spell_topology_or_null(slot); break;
    }
}
