/* Builds ORTE's records from plain values, and packs and unpacks them with Open MPI's DSS. */
#include "orte_config.h"

#include <stdlib.h>
#include <string.h>

#include "opal/dss/dss.h"
#include "opal/runtime/opal.h"
#include "opal/util/argv.h"
#include "orte/mca/grpcomm/grpcomm.h"
#include "orte/mca/rmaps/rmaps_types.h"
#include "orte/runtime/orte_globals.h"
#include "orte/runtime/runtime_internals.h"
#include "orte/util/attr.h"

#include "message.h"

enum { MOST_CALLS = 3 };

struct call {
    opal_data_type_t type;
    int32_t count;
    size_t size;
    void *values;
};

struct dss_message {
    struct message head;
    opal_buffer_t buffer;
    int used_calls;
    struct call calls[MOST_CALLS];
};

int dss_start(void)
{
    int status = opal_init_util(NULL, NULL);
    return status ? status : orte_dt_init();
}

static void release_records(opal_data_type_t type, void *values, int32_t count)
{
    if (type != ORTE_JOB && type != ORTE_NODE && type != ORTE_SIGNATURE) return;
    opal_object_t **records = values;
    for (int32_t i = 0; i < count; i++) OBJ_RELEASE(records[i]);
}

static int pack(struct message *head)
{
    struct dss_message *message = (struct dss_message *) head;
    opal_buffer_t *buffer = &message->buffer;
    buffer->pack_ptr = buffer->unpack_ptr = buffer->base_ptr;
    buffer->bytes_used = 0;
    for (int i = 0; i < message->used_calls; i++) {
        const struct call *call = &message->calls[i];
        int status = opal_dss.pack(buffer, call->values, call->count, call->type);
        if (status) return status;
    }
    return OPAL_SUCCESS;
}

static int unpack(struct message *head)
{
    struct dss_message *message = (struct dss_message *) head;
    opal_buffer_t *buffer = &message->buffer;
    buffer->unpack_ptr = buffer->base_ptr;
    for (int i = 0; i < message->used_calls; i++) {
        const struct call *call = &message->calls[i];
        /* A C program unpacks a lone scalar or pointer onto its stack. */
        uint64_t lone;
        void *values = call->size <= sizeof lone ? &lone : malloc(call->size);
        int32_t count = call->count;
        int status = opal_dss.unpack(buffer, values, &count, call->type);
        if (!status) release_records(call->type, values, count);
        if (values != &lone) free(values);
        if (status) return status;
    }
    return buffer->unpack_ptr == buffer->pack_ptr ? OPAL_SUCCESS : OPAL_ERR_UNPACK_FAILURE;
}

static const char *bytes(const struct message *head, size_t *length)
{
    const struct dss_message *message = (const struct dss_message *) head;
    *length = message->buffer.bytes_used;
    return message->buffer.base_ptr;
}

static void release(struct message *head)
{
    struct dss_message *message = (struct dss_message *) head;
    for (int i = 0; i < message->used_calls; i++) {
        const struct call *call = &message->calls[i];
        release_records(call->type, call->values, call->count);
        free(call->values);
    }
    OBJ_DESTRUCT(&message->buffer);
    free(message);
}

struct message *dss_message(bool described)
{
    struct dss_message *message = calloc(1, sizeof *message);
    message->head = (struct message) {pack, unpack, bytes, release};
    OBJ_CONSTRUCT(&message->buffer, opal_buffer_t);
    message->buffer.type = described ? OPAL_DSS_BUFFER_FULLY_DESC : OPAL_DSS_BUFFER_NON_DESC;
    return &message->head;
}

/* Copies the values, and takes over the records that they point to. */
void dss_add_call(struct message *head, opal_data_type_t type, const void *values, int32_t count, size_t size)
{
    struct dss_message *message = (struct dss_message *) head;
    if (message->used_calls == MOST_CALLS) abort();
    message->calls[message->used_calls++] = (struct call) {type, count, size, memcpy(malloc(size), values, size)};
}

static char *copy(const char *text)
{
    return text ? strdup(text) : NULL;
}

orte_job_t *dss_job(orte_jobid_t jobid, uint16_t flags, const char *personality, orte_vpid_t num_procs,
                    orte_vpid_t offset, orte_vpid_t stdin_target, int32_t total_slots_alloc, int32_t state)
{
    orte_job_t *job = OBJ_NEW(orte_job_t);
    job->jobid = jobid;
    job->flags = flags;
    job->personality = opal_argv_split(personality, ',');
    job->num_procs = num_procs;
    job->offset = offset;
    job->stdin_target = stdin_target;
    job->total_slots_alloc = total_slots_alloc;
    job->state = state;
    return job;
}

void dss_set_map(orte_job_t *job, const char *req_mapper, const char *last_mapper, uint16_t mapping,
                 uint16_t ranking, uint16_t binding, const char *ppr, int16_t cpus_per_rank,
                 bool display_map, int32_t num_nodes)
{
    orte_job_map_t *map = job->map = OBJ_NEW(orte_job_map_t);
    map->req_mapper = copy(req_mapper);
    map->last_mapper = copy(last_mapper);
    map->mapping = mapping;
    map->ranking = ranking;
    map->binding = binding;
    map->ppr = copy(ppr);
    map->cpus_per_rank = cpus_per_rank;
    map->display_map = display_map;
    map->num_nodes = num_nodes;
}

/* The arguments and the variables are each separated by newlines. */
orte_app_context_t *dss_add_app(orte_job_t *job, uint32_t idx, const char *path, int32_t num_procs,
                                orte_vpid_t first_rank, const char *argv, const char *env, const char *cwd)
{
    orte_app_context_t *app = OBJ_NEW(orte_app_context_t);
    app->idx = idx;
    app->app = copy(path);
    app->num_procs = num_procs;
    app->first_rank = first_rank;
    app->argv = opal_argv_split(argv, '\n');
    app->env = opal_argv_split(env, '\n');
    app->cwd = copy(cwd);
    opal_pointer_array_add(job->apps, app);
    job->num_apps++;
    return app;
}

orte_proc_t *dss_add_proc(orte_job_t *job, orte_process_name_t name, orte_vpid_t parent, uint16_t local_rank,
                          uint16_t node_rank, uint32_t state, uint32_t app_idx, int32_t app_rank)
{
    orte_proc_t *proc = OBJ_NEW(orte_proc_t);
    proc->name = name;
    proc->parent = parent;
    proc->local_rank = local_rank;
    proc->node_rank = node_rank;
    proc->state = state;
    proc->app_idx = app_idx;
    proc->app_rank = app_rank;
    opal_pointer_array_add(job->procs, proc);
    return proc;
}

orte_node_t *dss_node(const char *name, orte_vpid_t num_procs, uint8_t flags, int8_t state)
{
    orte_node_t *node = OBJ_NEW(orte_node_t);
    node->name = copy(name);
    node->num_procs = num_procs;
    node->flags = flags;
    node->state = state;
    return node;
}

orte_grpcomm_signature_t *dss_signature(const orte_process_name_t *names, size_t count)
{
    orte_grpcomm_signature_t *signature = OBJ_NEW(orte_grpcomm_signature_t);
    signature->signature = memcpy(malloc(count * sizeof *names), names, count * sizeof *names);
    signature->sz = count;
    return signature;
}

static opal_list_t *attributes_of(void *record, opal_data_type_t type)
{
    switch (type) {
    case ORTE_JOB: return &((orte_job_t *) record)->attributes;
    case ORTE_APP_CONTEXT: return &((orte_app_context_t *) record)->attributes;
    case ORTE_PROC: return &((orte_proc_t *) record)->attributes;
    case ORTE_NODE: return &((orte_node_t *) record)->attributes;
    default: abort();
    }
}

int dss_set_attribute(void *record, opal_data_type_t type, uint16_t key, struct datum datum)
{
    opal_list_t *list = attributes_of(record, type);
    bool flag = datum.bits;
    switch (datum.kind) {
    case DATUM_BOOL: return orte_set_attribute(list, key, ORTE_ATTR_GLOBAL, &flag, OPAL_BOOL);
    case DATUM_INT32: return orte_set_attribute(list, key, ORTE_ATTR_GLOBAL, &datum.bits, OPAL_INT32);
    case DATUM_UINT32: return orte_set_attribute(list, key, ORTE_ATTR_GLOBAL, &datum.bits, OPAL_UINT32);
    case DATUM_STRING: return orte_set_attribute(list, key, ORTE_ATTR_GLOBAL, (void *) datum.text, OPAL_STRING);
    }
    return OPAL_ERR_BAD_PARAM;
}
