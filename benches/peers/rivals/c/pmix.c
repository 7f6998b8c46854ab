/* Builds PMIx's records from plain values, and packs and unpacks them with libpmix. */
#include <pmix.h>
#include <pmix_tool.h>
#include <stdlib.h>
#include <string.h>

#include "message.h"

/* One call. */
struct pmix_message {
    struct message head;
    pmix_data_buffer_t buffer;
    pmix_data_type_t type;
    int32_t count;
    size_t size;
    void *values;
};

/* Starts libpmix as a tool that connects to no server, with plain buffers. */
int libpmix_start(void)
{
    pmix_proc_t self;
    pmix_info_t alone = {.key = PMIX_TOOL_DO_NOT_CONNECT, .value = {PMIX_BOOL, {.flag = true}}};
    setenv("PMIX_BFROP_BUFFER_TYPE", "PMIX_BFROP_BUFFER_NON_DESC", 1);
    return PMIx_tool_init(&self, &alone, 1);
}

int libpmix_stop(void)
{
    return PMIx_tool_finalize();
}

static void free_values(pmix_data_type_t type, void *values, int32_t count)
{
    pmix_info_t *infos = values;
    for (int32_t i = 0; type == PMIX_INFO && i < count; i++) PMIX_INFO_DESTRUCT(&infos[i]);
    free(values);
}

static int pack(struct message *head)
{
    struct pmix_message *message = (struct pmix_message *) head;
    pmix_data_buffer_t *buffer = &message->buffer;
    buffer->pack_ptr = buffer->unpack_ptr = buffer->base_ptr;
    buffer->bytes_used = 0;
    return PMIx_Data_pack(NULL, buffer, message->values, message->count, message->type);
}

static int unpack(struct message *head)
{
    struct pmix_message *message = (struct pmix_message *) head;
    pmix_data_buffer_t *buffer = &message->buffer;
    buffer->unpack_ptr = buffer->base_ptr;
    void *values = malloc(message->size);
    int32_t count = message->count;
    int status = PMIx_Data_unpack(NULL, buffer, values, &count, message->type);
    free_values(message->type, values, status ? 0 : count);
    return status || buffer->unpack_ptr == buffer->pack_ptr ? status : PMIX_ERR_UNPACK_FAILURE;
}

static const char *bytes(const struct message *head, size_t *length)
{
    const struct pmix_message *message = (const struct pmix_message *) head;
    *length = message->buffer.bytes_used;
    return message->buffer.base_ptr;
}

static void release(struct message *head)
{
    struct pmix_message *message = (struct pmix_message *) head;
    free_values(message->type, message->values, message->count);
    free(message->buffer.base_ptr);
    free(message);
}

static struct pmix_message *zeroed(pmix_data_type_t type, int32_t count, size_t width)
{
    struct pmix_message *message = malloc(sizeof *message);
    *message = (struct pmix_message) {
        .head = {pack, unpack, bytes, release},
        .type = type,
        .count = count,
        .size = count * width,
        .values = calloc(count, width),
    };
    return message;
}

struct message *libpmix_u32s(const uint32_t *numbers, int32_t count)
{
    struct pmix_message *message = zeroed(PMIX_UINT32, count, sizeof *numbers);
    memcpy(message->values, numbers, message->size);
    return &message->head;
}

struct message *libpmix_procs(int32_t count)
{
    return &zeroed(PMIX_PROC, count, sizeof(pmix_proc_t))->head;
}

void libpmix_set_proc(struct message *head, size_t index, const char *nspace, pmix_rank_t rank)
{
    pmix_proc_t *procs = ((struct pmix_message *) head)->values;
    PMIX_LOAD_PROCID(&procs[index], nspace, rank);
}

struct message *libpmix_infos(int32_t count)
{
    return &zeroed(PMIX_INFO, count, sizeof(pmix_info_t))->head;
}

void libpmix_set_info(struct message *head, size_t index, const char *key, uint32_t flags, struct datum datum)
{
    pmix_info_t *info = (pmix_info_t *) ((struct pmix_message *) head)->values + index;
    PMIX_LOAD_KEY(info->key, key);
    info->flags = flags;
    switch (datum.kind) {
    case DATUM_BOOL: info->value = (pmix_value_t) {PMIX_BOOL, {.flag = datum.bits}}; break;
    case DATUM_INT32: info->value = (pmix_value_t) {PMIX_INT32, {.int32 = datum.bits}}; break;
    case DATUM_UINT32: info->value = (pmix_value_t) {PMIX_UINT32, {.uint32 = datum.bits}}; break;
    case DATUM_STRING: info->value = (pmix_value_t) {PMIX_STRING, {.string = strdup(datum.text)}}; break;
    }
}
