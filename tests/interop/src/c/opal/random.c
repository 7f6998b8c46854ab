/* Seeded values of Open MPI's types, with every arm that it can pack. */
#include "types.h"

#define ANY(integer) fill_integer(&(integer), sizeof(integer))

#define SHARED_ARMS                                                                                \
    OPAL_BOOL, OPAL_BYTE, OPAL_STRING, OPAL_SIZE, OPAL_PID, OPAL_INT, OPAL_INT8, OPAL_INT16,       \
        OPAL_INT32, OPAL_INT64, OPAL_UINT, OPAL_UINT8, OPAL_UINT16, OPAL_UINT32, OPAL_UINT64,      \
        OPAL_BYTE_OBJECT, OPAL_FLOAT, OPAL_TIMEVAL, OPAL_NAME, OPAL_ENVAR, OPAL_PTR
static const int ATTRIBUTE_ARMS[] = {SHARED_ARMS, OPAL_VPID, OPAL_JOBID};
static const int VALUE_ARMS[] = {SHARED_ARMS,          OPAL_DOUBLE,    OPAL_STATUS,
                                 OPAL_PERSIST,         OPAL_SCOPE,     OPAL_DATA_RANGE,
                                 OPAL_INFO_DIRECTIVES, OPAL_PROC_STATE};

static void *random_object(int type);

static opal_byte_object_t *fill_bytes(opal_byte_object_t *object) {
    size_t len;
    object->bytes = random_bytes(&len);
    object->size = len;
    return object;
}

static void fill_arm(int type, void *data) {
    if (type == OPAL_BYTE_OBJECT) fill_bytes(data);
    else fill(type, data);
}

static opal_value_t *random_value(void) {
    opal_value_t *value = OBJ_NEW(opal_value_t);
    value->key = random_text_or_null();
    value->type = PICK(VALUE_ARMS);
    fill_arm(value->type, &value->data);
    return value;
}

static orte_attribute_t *random_attribute(void) {
    orte_attribute_t *attribute = OBJ_NEW(orte_attribute_t);
    /* These two change a job's layout, so `random_job` sets them itself. */
    do ANY(attribute->key);
    while (attribute->key == ORTE_JOB_INFO_CACHE || attribute->key == ORTE_JOB_FULLY_DESCRIBED);
    attribute->local = below(3) == 0;
    attribute->type = PICK(ATTRIBUTE_ARMS);
    fill_arm(attribute->type, &attribute->data);
    return attribute;
}

static void add_attributes(opal_list_t *list) {
    for (int left = below(4); left; left--) opal_list_append(list, &random_attribute()->super);
}

static opal_buffer_t *random_buffer(void) {
    static const int INNER[] = {OPAL_INT32, OPAL_STRING,    OPAL_BOOL,  OPAL_NAME,
                                OPAL_SIZE,  ORTE_SIGNATURE, OPAL_BUFFER};
    opal_buffer_t *buffer = buffer_holding(NULL, 0);
    for (int left = below(4); left; left--) {
        int type = PICK(INNER);
        if (pack(buffer, random_slots(type, 1), 1, type)) die("cannot fill a nested buffer");
    }
    return buffer;
}

static orte_grpcomm_signature_t *random_signature(void) {
    orte_grpcomm_signature_t *signature = OBJ_NEW(orte_grpcomm_signature_t);
    signature->sz = below(5);
    signature->signature = random_slots(OPAL_NAME, signature->sz);
    return signature;
}

static opal_pstats_t *random_pstat(void) {
    opal_pstats_t *v = OBJ_NEW(opal_pstats_t);
    strcpy(v->node, random_text(sizeof v->node - 1));
    strcpy(v->cmd, random_text(sizeof v->cmd - 1));
    ANY(v->rank);
    ANY(v->pid);
    ANY(v->state[0]);
    fill(OPAL_TIMEVAL, &v->time);
    ANY(v->priority);
    ANY(v->num_threads);
    v->pss = random_real();
    v->vsize = random_real();
    v->rss = random_real();
    v->peak_vsize = random_real();
    ANY(v->processor);
    fill(OPAL_TIMEVAL, &v->sample_time);
    v->percent_cpu = 12.5; /* not sent */
    return v;
}

static opal_diskstats_t *random_disk(void) {
    opal_diskstats_t *v = OBJ_NEW(opal_diskstats_t);
    v->disk = random_text_or_null();
    ANY(v->num_reads_completed);
    ANY(v->num_reads_merged);
    ANY(v->num_sectors_read);
    ANY(v->milliseconds_reading);
    ANY(v->num_writes_completed);
    ANY(v->num_writes_merged);
    ANY(v->num_sectors_written);
    ANY(v->milliseconds_writing);
    ANY(v->num_ios_in_progress);
    ANY(v->milliseconds_io);
    ANY(v->weighted_milliseconds_io);
    return v;
}

static opal_netstats_t *random_interface(void) {
    opal_netstats_t *v = OBJ_NEW(opal_netstats_t);
    v->net_interface = random_text_or_null();
    ANY(v->num_bytes_recvd);
    ANY(v->num_packets_recvd);
    ANY(v->num_recv_errs);
    ANY(v->num_bytes_sent);
    ANY(v->num_packets_sent);
    ANY(v->num_send_errs);
    return v;
}

static opal_node_stats_t *random_node_stat(void) {
    opal_node_stats_t *v = OBJ_NEW(opal_node_stats_t);
    float *reals[] = {&v->la,         &v->la5,       &v->la15,   &v->total_mem,
                      &v->free_mem,   &v->buffers,   &v->cached, &v->swap_cached,
                      &v->swap_total, &v->swap_free, &v->mapped};
    for (int i = 0; i < LEN(reals); i++) *reals[i] = random_real();
    fill(OPAL_TIMEVAL, &v->sample_time);
    for (int left = below(3); left; left--) opal_list_append(&v->diskstats, &random_disk()->super);
    for (int left = below(3); left; left--)
        opal_list_append(&v->netstats, &random_interface()->super);
    return v;
}

static orte_app_context_t *random_app_context(void) {
    orte_app_context_t *v = OBJ_NEW(orte_app_context_t);
    ANY(v->idx);
    v->app = random_text_or_null();
    ANY(v->num_procs);
    ANY(v->first_rank);
    v->argv = random_strings();
    v->env = random_strings();
    v->cwd = random_text_or_null();
    add_attributes(&v->attributes);
    ANY(v->flags); /* not sent */
    return v;
}

static orte_node_t *random_node(void) {
    orte_node_t *v = OBJ_NEW(orte_node_t);
    v->name = random_text_or_null();
    ANY(v->num_procs);
    ANY(v->flags);
    ANY(v->state);
    add_attributes(&v->attributes);
    ANY(v->slots); /* not sent */
    return v;
}

static orte_proc_t *random_proc(void) {
    orte_proc_t *v = OBJ_NEW(orte_proc_t);
    fill(OPAL_NAME, &v->name);
    ANY(v->parent);
    ANY(v->local_rank);
    ANY(v->node_rank);
    ANY(v->state);
    ANY(v->app_idx);
    ANY(v->app_rank);
    add_attributes(&v->attributes);
    ANY(v->pid); /* not sent */
    return v;
}

static orte_job_map_t *random_job_map(void) {
    orte_job_map_t *v = OBJ_NEW(orte_job_map_t);
    v->req_mapper = random_text_or_null();
    v->last_mapper = random_text_or_null();
    ANY(v->mapping);
    ANY(v->ranking);
    ANY(v->binding);
    v->ppr = random_text_or_null();
    ANY(v->cpus_per_rank);
    v->display_map = below(2);
    ANY(v->num_nodes);
    ANY(v->num_new_daemons); /* not sent */
    return v;
}

/* Leaves holes, as a runtime's arrays have. */
static void scatter(opal_pointer_array_t *array, int type, unsigned count) {
    for (int index = 0; count; count--, index++) {
        index += below(2);
        opal_pointer_array_set_item(array, index, random_object(type));
    }
}

static orte_job_t *random_job(void) {
    orte_job_t *v = OBJ_NEW(orte_job_t);
    ANY(v->jobid);
    ANY(v->flags);
    ANY(v->offset);
    ANY(v->stdin_target);
    ANY(v->total_slots_alloc);
    ANY(v->state);
    add_attributes(&v->attributes);
    if (below(2)) {
        opal_list_t *cache = OBJ_NEW(opal_list_t);
        for (int left = below(4); left; left--) opal_list_append(cache, &random_value()->super);
        orte_set_attribute(&v->attributes, ORTE_JOB_INFO_CACHE, ORTE_ATTR_LOCAL, cache, OPAL_PTR);
    }
    if (below(2))
        orte_set_attribute(&v->attributes, ORTE_JOB_FULLY_DESCRIBED, ORTE_ATTR_GLOBAL,
                           &(bool){below(2)}, OPAL_BOOL);
    add_attributes(&v->attributes);
    v->personality = random_strings();
    v->num_apps = below(3);
    scatter(v->apps, ORTE_APP_CONTEXT, v->num_apps);
    v->num_procs = below(5);
    scatter(v->procs, ORTE_PROC, v->num_procs);
    if (below(2)) v->map = random_job_map();
    if (below(2)) v->bookmark = orte_node_pool->addr[below(POOL_SIZE)];
    return v;
}

/* For the types whose slot is a pointer. */
static void *random_object(int type) {
    switch (type) {
    case OPAL_STRING: return random_text_or_null();
    case OPAL_PTR: return orte_node_pool;
    case OPAL_BYTE_OBJECT: return fill_bytes(malloc(sizeof(opal_byte_object_t)));
    case OPAL_BUFFER: return random_buffer();
    case OPAL_HWLOC_TOPO: return random_topology();
    case OPAL_VALUE: return random_value();
    case OPAL_PSTAT: return random_pstat();
    case OPAL_NODE_STAT: return random_node_stat();
    case ORTE_ATTRIBUTE: return random_attribute();
    case ORTE_SIGNATURE: return random_signature();
    case ORTE_APP_CONTEXT: return random_app_context();
    case ORTE_NODE: return random_node();
    case ORTE_PROC: return random_proc();
    case ORTE_JOB_MAP: return random_job_map();
    case ORTE_JOB: return random_job();
    default: die("the type has no generator");
    }
}

void fill(int type, void *slot) {
    if (type_of(type)->kind != OTHER) {
        fill_integer(slot, slot_size(type));
        return;
    }
    switch (type) {
    case OPAL_NULL: break;
    case OPAL_BOOL: *(bool *)slot = below(2); break;
    case OPAL_FLOAT: *(float *)slot = random_real(); break;
    case OPAL_DOUBLE: *(double *)slot = random_real(); break;
    case OPAL_TIMEVAL: {
        struct timeval *v = slot;
        ANY(v->tv_sec);
        ANY(v->tv_usec);
        break;
    }
    case OPAL_NAME: {
        opal_process_name_t *v = slot;
        ANY(v->jobid);
        ANY(v->vpid);
        break;
    }
    case OPAL_ENVAR: {
        opal_envar_t *v = slot;
        v->envar = random_text_or_null();
        v->value = random_text_or_null();
        ANY(v->separator);
        break;
    }
    default: *(void **)slot = random_object(type);
    }
}
