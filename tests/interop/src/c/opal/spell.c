/* Open MPI's values as JSON, with only the fields that a reader should get. */
#include "types.h"

/* Each prints a member of `*v`, named as in C. */
#define FIRST(member, type) (printf("{\"" #member "\":"), spell(type, &v->member))
#define NEXT(member, type) (printf(",\"" #member "\":"), spell(type, &v->member))
#define COUNTER(member) NEXT(member, OPAL_UINT64)
#define STRINGS(member) (printf(",\"" #member "\":"), spell_strings(v->member))

/* The local attributes of the record that was spelled last. */
static orte_attribute_t *withheld[64];
static int num_withheld;

void spell_extras(void) {
    printf(",\"withheld\":");
    spell_slots(ORTE_ATTRIBUTE, withheld, num_withheld);
    num_withheld = 0;
}

static void spell_attributes(opal_list_t *list) {
    orte_attribute_t *attribute;
    int sent = 0;
    num_withheld = 0;
    printf(",\"attributes\":[");
    OPAL_LIST_FOREACH(attribute, list, orte_attribute_t) {
        if (attribute->local) {
            if (num_withheld < LEN(withheld)) withheld[num_withheld++] = attribute;
            continue;
        }
        if (sent++) putchar(',');
        spell(ORTE_ATTRIBUTE, &attribute);
    }
    putchar(']');
}

static void spell_arm(int type, const void *data) {
    printf(",\"type\":\"%s\",\"type_id\":%d,\"data\":", type_of(type)->name, type);
    /* A byte object lies in the union itself, but its slot is a pointer. */
    spell(type, type == OPAL_BYTE_OBJECT ? (const void *)&data : data);
}

static void spell_pstat(const opal_pstats_t *v) {
    printf("{\"node\":");
    spell_string(v->node);
    NEXT(rank, OPAL_INT32);
    NEXT(pid, OPAL_PID);
    printf(",\"cmd\":");
    spell_string(v->cmd);
    NEXT(state, OPAL_BYTE);
    NEXT(time, OPAL_TIMEVAL);
    NEXT(priority, OPAL_INT32);
    NEXT(num_threads, OPAL_INT16);
    NEXT(pss, OPAL_FLOAT);
    NEXT(vsize, OPAL_FLOAT);
    NEXT(rss, OPAL_FLOAT);
    NEXT(peak_vsize, OPAL_FLOAT);
    NEXT(processor, OPAL_INT16);
    NEXT(sample_time, OPAL_TIMEVAL);
}

static void spell_disk(const opal_diskstats_t *v) {
    FIRST(disk, OPAL_STRING);
    COUNTER(num_reads_completed);
    COUNTER(num_reads_merged);
    COUNTER(num_sectors_read);
    COUNTER(milliseconds_reading);
    COUNTER(num_writes_completed);
    COUNTER(num_writes_merged);
    COUNTER(num_sectors_written);
    COUNTER(milliseconds_writing);
    COUNTER(num_ios_in_progress);
    COUNTER(milliseconds_io);
    COUNTER(weighted_milliseconds_io);
    putchar('}');
}

static void spell_interface(const opal_netstats_t *v) {
    FIRST(net_interface, OPAL_STRING);
    COUNTER(num_bytes_recvd);
    COUNTER(num_packets_recvd);
    COUNTER(num_recv_errs);
    COUNTER(num_bytes_sent);
    COUNTER(num_packets_sent);
    COUNTER(num_send_errs);
    putchar('}');
}

static void spell_node_stat(opal_node_stats_t *v) {
    FIRST(la, OPAL_FLOAT);
    NEXT(la5, OPAL_FLOAT);
    NEXT(la15, OPAL_FLOAT);
    NEXT(total_mem, OPAL_FLOAT);
    NEXT(free_mem, OPAL_FLOAT);
    NEXT(buffers, OPAL_FLOAT);
    NEXT(cached, OPAL_FLOAT);
    NEXT(swap_cached, OPAL_FLOAT);
    NEXT(swap_total, OPAL_FLOAT);
    NEXT(swap_free, OPAL_FLOAT);
    NEXT(mapped, OPAL_FLOAT);
    NEXT(sample_time, OPAL_TIMEVAL);

    opal_diskstats_t *disk;
    opal_netstats_t *interface;
    int disks = 0, interfaces = 0;
    printf(",\"diskstats\":[");
    OPAL_LIST_FOREACH(disk, &v->diskstats, opal_diskstats_t) {
        if (disks++) putchar(',');
        spell_disk(disk);
    }
    printf("],\"netstats\":[");
    OPAL_LIST_FOREACH(interface, &v->netstats, opal_netstats_t) {
        if (interfaces++) putchar(',');
        spell_interface(interface);
    }
    putchar(']');
}

static void spell_app_context(orte_app_context_t *v) {
    FIRST(idx, OPAL_UINT32);
    NEXT(app, OPAL_STRING);
    NEXT(num_procs, OPAL_INT32);
    NEXT(first_rank, OPAL_VPID);
    STRINGS(argv);
    STRINGS(env);
    NEXT(cwd, OPAL_STRING);
    spell_attributes(&v->attributes);
}

static void spell_node(orte_node_t *v) {
    FIRST(name, OPAL_STRING);
    NEXT(num_procs, OPAL_VPID);
    printf(",\"flags\":%d", v->flags & ORTE_NODE_FLAG_OVERSUBSCRIBED);
    NEXT(state, OPAL_INT8);
    spell_attributes(&v->attributes);
}

static void spell_proc(orte_proc_t *v) {
    FIRST(name, OPAL_NAME);
    NEXT(parent, OPAL_VPID);
    NEXT(local_rank, OPAL_UINT16);
    NEXT(node_rank, OPAL_UINT16);
    NEXT(state, OPAL_UINT32);
    NEXT(app_idx, OPAL_UINT32);
    NEXT(app_rank, OPAL_INT32);
    spell_attributes(&v->attributes);
}

static void spell_job_map(const orte_job_map_t *v) {
    FIRST(req_mapper, OPAL_STRING);
    NEXT(last_mapper, OPAL_STRING);
    NEXT(mapping, OPAL_UINT16);
    NEXT(ranking, OPAL_UINT16);
    NEXT(binding, OPAL_UINT16);
    NEXT(ppr, OPAL_STRING);
    NEXT(cpus_per_rank, OPAL_INT16);
    NEXT(display_map, OPAL_BOOL);
    NEXT(num_nodes, OPAL_INT32);
}

static void spell_occupied(const char *name, int type, const opal_pointer_array_t *array,
                           bool sent) {
    printf(",\"%s\":[", name);
    for (int i = 0, found = 0; sent && i < array->size; i++) {
        if (!array->addr[i]) continue;
        if (found++) putchar(',');
        spell(type, &array->addr[i]);
    }
    putchar(']');
}

static void spell_info_cache(orte_job_t *job) {
    opal_list_t *cache;
    opal_value_t *value;
    int found = 0;
    printf(",\"info_cache\":[");
    if (orte_get_attribute(&job->attributes, ORTE_JOB_INFO_CACHE, (void **)&cache, OPAL_PTR)) {
        OPAL_LIST_FOREACH(value, cache, opal_value_t) {
            if (found++) putchar(',');
            spell(OPAL_VALUE, &value);
        }
    }
    putchar(']');
}

static void spell_job(orte_job_t *v) {
    FIRST(jobid, OPAL_JOBID);
    NEXT(flags, OPAL_UINT16);
    spell_info_cache(v);
    STRINGS(personality);
    NEXT(num_apps, OPAL_UINT32);
    spell_occupied("apps", ORTE_APP_CONTEXT, v->apps, true);
    NEXT(num_procs, OPAL_VPID);
    NEXT(offset, OPAL_VPID);
    spell_occupied("procs", ORTE_PROC, v->procs,
                   orte_get_attribute(&v->attributes, ORTE_JOB_FULLY_DESCRIBED, NULL, OPAL_BOOL));
    NEXT(stdin_target, OPAL_VPID);
    NEXT(total_slots_alloc, OPAL_INT32);
    NEXT(map, ORTE_JOB_MAP);
    if (v->bookmark) printf(",\"bookmark\":%d", v->bookmark->index);
    else printf(",\"bookmark\":null");
    NEXT(state, OPAL_INT32);
    spell_attributes(&v->attributes);
}

/* Prints all of a record but its closing brace. */
static void spell_members(int type, void *record) {
    switch (type) {
    case OPAL_TIMEVAL: {
        const struct timeval *v = record;
        FIRST(tv_sec, OPAL_INT64);
        NEXT(tv_usec, OPAL_INT64);
        break;
    }
    case OPAL_NAME: {
        const opal_process_name_t *v = record;
        FIRST(jobid, OPAL_JOBID);
        NEXT(vpid, OPAL_VPID);
        break;
    }
    case OPAL_ENVAR: {
        const opal_envar_t *v = record;
        FIRST(envar, OPAL_STRING);
        NEXT(value, OPAL_STRING);
        NEXT(separator, OPAL_BYTE);
        break;
    }
    case OPAL_VALUE: {
        const opal_value_t *v = record;
        FIRST(key, OPAL_STRING);
        spell_arm(v->type, &v->data);
        break;
    }
    case ORTE_ATTRIBUTE: {
        const orte_attribute_t *v = record;
        FIRST(key, OPAL_UINT16);
        spell_arm(v->type, &v->data);
        break;
    }
    case ORTE_SIGNATURE: {
        const orte_grpcomm_signature_t *v = record;
        FIRST(sz, OPAL_SIZE);
        printf(",\"signature\":");
        spell_slots(OPAL_NAME, v->signature, v->sz);
        break;
    }
    case OPAL_PSTAT: spell_pstat(record); break;
    case OPAL_NODE_STAT: spell_node_stat(record); break;
    case ORTE_APP_CONTEXT: spell_app_context(record); break;
    case ORTE_NODE: spell_node(record); break;
    case ORTE_PROC: spell_proc(record); break;
    case ORTE_JOB_MAP: spell_job_map(record); break;
    case ORTE_JOB: spell_job(record); break;
    default: die("the type has no spelling");
    }
}

/* For the types whose slot is a pointer. */
static void spell_object(int type, void *object) {
    const opal_byte_object_t *bytes = object;
    const opal_buffer_t *buffer = object;
    if (!object) printf("null");
    else if (type == OPAL_STRING) spell_string(object);
    else if (type == OPAL_BYTE_OBJECT) spell_hex(bytes->bytes, bytes->size);
    else if (type == OPAL_BUFFER) spell_hex(buffer->base_ptr, buffer->bytes_used);
    else if (type == OPAL_HWLOC_TOPO) spell_topology("xml", object);
    else {
        spell_members(type, object);
        putchar('}');
    }
}

void spell(int type, const void *slot) {
    const struct type *known = type_of(type);
    if (known->kind != OTHER) {
        spell_integer(slot, known->size, known->kind == SIGNED);
        return;
    }
    switch (type) {
    case OPAL_BOOL: printf(*(bool *)slot ? "true" : "false"); break;
    case OPAL_NULL:
    case OPAL_PTR: printf("null"); break;
    case OPAL_FLOAT: spell_real(*(float *)slot); break;
    case OPAL_DOUBLE: spell_real(*(double *)slot); break;
    case OPAL_TIMEVAL:
    case OPAL_NAME:
    case OPAL_ENVAR:
        spell_members(type, (void *)slot);
        putchar('}');
        break;
    default: spell_object(type, *(void **)slot);
    }
}
