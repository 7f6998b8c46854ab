/* libpmix: starting it, and its calls. */
#include "types.h"

#include <pmix_server.h>
#include <pmix_tool.h>

/* The library takes its mode from the environment, once for the whole process. */
void start(bool described) {
    setenv("PMIX_BFROP_BUFFER_TYPE",
           described ? "PMIX_BFROP_BUFFER_FULLY_DESC" : "PMIX_BFROP_BUFFER_NON_DESC", 1);
    if (is_v3) setenv("PMIX_MCA_bfrops", "v3", 1);
    pmix_proc_t self;
    pmix_info_t alone = {PMIX_TOOL_DO_NOT_CONNECT, 0, {PMIX_BOOL, {.flag = true}}};
    if (PMIx_tool_init(&self, &alone, 1)) die("cannot start libpmix");
}

int type_named(const char *name) {
    for (int id = 0; id < NUM_TYPES; id++)
        if (TYPES[id].name && !strcmp(TYPES[id].name, name)) return id;
    die("unknown type name");
}

size_t slot_size(int type) { return TYPES[type].size; }

void *buffer_holding(void *bytes, size_t len) {
    pmix_data_buffer_t *buffer = calloc(1, sizeof *buffer);
    if (PMIx_Data_load(buffer, &(pmix_byte_object_t){bytes, len})) die("cannot load a buffer");
    return buffer;
}

const void *unread(const void *buffer, size_t *len) {
    const pmix_data_buffer_t *own = buffer;
    *len = own->pack_ptr - own->unpack_ptr;
    return own->unpack_ptr;
}

int pack(void *buffer, void *slots, int32_t count, int type) {
    return PMIx_Data_pack(NULL, buffer, slots, count, type);
}

int unpack(void *buffer, void *slots, int32_t *count, int type) {
    return PMIx_Data_unpack(NULL, buffer, slots, count, type);
}

/* A compressed regex holds NULs, and gives the length of its payload in its third label. */
static size_t regex_len(const char *regex) {
    if (strcmp(regex, "blob:")) return strlen(regex);
    const char *component = strchr(regex, 0) + 1;
    const char *size = strchr(component, 0) + 1;
    const char *payload = strchr(size, 0) + 1;
    return payload - regex + strtoul(strchr(size, '=') + 1, NULL, 10);
}

/*   regex NODES     generates a regex for a list of nodes, and packs it: {status, regex, bytes}
 *   null_topology   packs a value that holds a NULL topology: {status, bytes}
 */
void answer_own(const char *request, const char *argument) {
    void *buffer = buffer_holding(NULL, 0);
    int status;
    if (!strcmp(request, "regex")) {
        char *regex;
        if (PMIx_generate_regex(argument, &regex)) die("cannot generate a regex");
        printf("\"regex\":");
        spell_hex(regex, regex_len(regex));
        putchar(',');
        status = pack(buffer, &regex, 1, PMIX_REGEX);
    } else if (!strcmp(request, "null_topology")) {
        status = pack(buffer, &(pmix_value_t){PMIX_TOPO, {.topo = NULL}}, 1, PMIX_VALUE);
    } else {
        die("unknown request");
    }
    printf("\"status\":%d,\"bytes\":", status);
    spell_unread(buffer);
}
