/* Open MPI's DSS: starting it, its types and its calls. */
#include "types.h"

#include "opal/runtime/opal.h"
#include "orte/runtime/runtime_internals.h"

static const struct type TYPES[] = {
    {"byte", OPAL_BYTE, 1, UNSIGNED},
    {"bool", OPAL_BOOL, sizeof(bool), OTHER},
    {"string", OPAL_STRING, sizeof(char *), OTHER},
    {"size", OPAL_SIZE, sizeof(size_t), UNSIGNED},
    {"pid", OPAL_PID, sizeof(pid_t), SIGNED},
    {"int", OPAL_INT, sizeof(int), SIGNED},
    {"int8", OPAL_INT8, 1, SIGNED},
    {"int16", OPAL_INT16, 2, SIGNED},
    {"int32", OPAL_INT32, 4, SIGNED},
    {"int64", OPAL_INT64, 8, SIGNED},
    {"uint", OPAL_UINT, sizeof(unsigned), UNSIGNED},
    {"uint8", OPAL_UINT8, 1, UNSIGNED},
    {"uint16", OPAL_UINT16, 2, UNSIGNED},
    {"uint32", OPAL_UINT32, 4, UNSIGNED},
    {"uint64", OPAL_UINT64, 8, UNSIGNED},
    {"float", OPAL_FLOAT, sizeof(float), OTHER},
    {"double", OPAL_DOUBLE, sizeof(double), OTHER},
    {"timeval", OPAL_TIMEVAL, sizeof(struct timeval), OTHER},
    {"time", OPAL_TIME, sizeof(time_t), SIGNED},
    {"byte_object", OPAL_BYTE_OBJECT, sizeof(void *), OTHER},
    {"data_type", OPAL_DATA_TYPE, 1, UNSIGNED},
    {"null", OPAL_NULL, 1, OTHER},
    {"pstat", OPAL_PSTAT, sizeof(void *), OTHER},
    {"node_stat", OPAL_NODE_STAT, sizeof(void *), OTHER},
    {"hwloc_topo", OPAL_HWLOC_TOPO, sizeof(void *), OTHER},
    {"value", OPAL_VALUE, sizeof(void *), OTHER},
    {"buffer", OPAL_BUFFER, sizeof(void *), OTHER},
    {"name", OPAL_NAME, sizeof(opal_process_name_t), OTHER},
    {"jobid", OPAL_JOBID, 4, UNSIGNED},
    {"vpid", OPAL_VPID, 4, UNSIGNED},
    {"status", OPAL_STATUS, sizeof(int), SIGNED},
    {"envar", OPAL_ENVAR, sizeof(opal_envar_t), OTHER},
    {"std_cntr", ORTE_STD_CNTR, 4, SIGNED},
    {"node_state", ORTE_NODE_STATE, 1, SIGNED},
    {"proc_state", ORTE_PROC_STATE, 4, UNSIGNED},
    {"job_state", ORTE_JOB_STATE, 4, SIGNED},
    {"exit_code", ORTE_EXIT_CODE, 4, SIGNED},
    {"app_context", ORTE_APP_CONTEXT, sizeof(void *), OTHER},
    {"job", ORTE_JOB, sizeof(void *), OTHER},
    {"node", ORTE_NODE, sizeof(void *), OTHER},
    {"proc", ORTE_PROC, sizeof(void *), OTHER},
    {"job_map", ORTE_JOB_MAP, sizeof(void *), OTHER},
    {"rml_tag", ORTE_RML_TAG, 4, UNSIGNED},
    {"daemon_cmd", ORTE_DAEMON_CMD, 1, UNSIGNED},
    {"iof_tag", ORTE_IOF_TAG, 2, UNSIGNED},
    {"attribute", ORTE_ATTRIBUTE, sizeof(void *), OTHER},
    {"signature", ORTE_SIGNATURE, sizeof(void *), OTHER},
    /* Not registered: these occur only as the arm of a value or an attribute. */
    {"ptr", OPAL_PTR, 0, OTHER},
    {"persist", OPAL_PERSIST, 1, UNSIGNED},
    {"scope", OPAL_SCOPE, 1, UNSIGNED},
    {"data_range", OPAL_DATA_RANGE, 1, UNSIGNED},
    {"info_directives", OPAL_INFO_DIRECTIVES, 4, UNSIGNED},
    {"opal_proc_state", OPAL_PROC_STATE, 1, UNSIGNED},
};

static opal_dss_buffer_type_t mode;

void start(bool described) {
    mode = described ? OPAL_DSS_BUFFER_FULLY_DESC : OPAL_DSS_BUFFER_NON_DESC;
    if (opal_init_util(NULL, NULL) || orte_dt_init()) die("cannot start the DSS");
    if (mca_base_framework_open(&opal_hwloc_base_framework, 0))
        die("cannot register the topology type");

    orte_node_pool = OBJ_NEW(opal_pointer_array_t);
    opal_pointer_array_init(orte_node_pool, POOL_SIZE, INT_MAX, POOL_SIZE);
    for (int i = 0; i < POOL_SIZE; i++) {
        orte_node_t *node = OBJ_NEW(orte_node_t);
        node->index = opal_pointer_array_add(orte_node_pool, node);
    }
}

const struct type *type_of(int id) {
    for (int i = 0; i < LEN(TYPES); i++)
        if (TYPES[i].id == id) return &TYPES[i];
    die("unknown type id");
}

int type_named(const char *name) {
    for (int i = 0; i < LEN(TYPES); i++)
        if (!strcmp(TYPES[i].name, name)) return TYPES[i].id;
    die("unknown type name");
}

size_t slot_size(int type) { return type_of(type)->size; }

void *buffer_holding(void *bytes, size_t len) {
    opal_buffer_t *buffer = OBJ_NEW(opal_buffer_t);
    buffer->type = mode;
    opal_dss.load(buffer, bytes, len);
    return buffer;
}

const void *unread(const void *buffer, size_t *len) {
    const opal_buffer_t *own = buffer;
    *len = own->pack_ptr - own->unpack_ptr;
    return own->unpack_ptr;
}

int pack(void *buffer, void *slots, int32_t count, int type) {
    return opal_dss.pack(buffer, slots, count, type);
}

int unpack(void *buffer, void *slots, int32_t *count, int type) {
    return opal_dss.unpack(buffer, slots, count, type);
}

void answer_own(const char *request, const char *argument) { die("unknown request"); }
