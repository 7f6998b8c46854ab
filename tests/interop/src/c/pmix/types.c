/* The table of libpmix's types. */
#include "types.h"

#define MEMBER(S, member, shape, type)                                                             \
#member, shape, type, offsetof(S, member), sizeof(((S *)0)->member)
#define TYPED(S, member, type)                                                                     \
    { MEMBER(S, member, ONE, PMIX_##type) }
#define SHAPED(S, member, shape)                                                                   \
    { MEMBER(S, member, shape, 0) }
#define LIST_OF(S, member, type, count)                                                            \
    { MEMBER(S, member, LIST, PMIX_##type), #count, offsetof(S, count) }
#define BYTES(S, member, count)                                                                    \
    { MEMBER(S, member, HEX, 0), #count, offsetof(S, count) }
#define FIELDS(...)                                                                                \
    (const struct field[]) {                                                                       \
        __VA_ARGS__, { 0 }                                                                         \
    }

#define BLOB FIELDS(BYTES(pmix_byte_object_t, bytes, size))
#define STAT(member, type) TYPED(pmix_proc_stats_t, member, type)
#define DISK(member) TYPED(pmix_disk_stats_t, member, UINT64)
#define NET(member) TYPED(pmix_net_stats_t, member, UINT64)
#define NODE(member) TYPED(pmix_node_stats_t, member, FLOAT)

const struct type TYPES[NUM_TYPES] = {
    [PMIX_UNDEF] = {"undef", NOTHING, 0},
    [PMIX_BOOL] = {"bool", BOOLEAN, 1},
    [PMIX_BYTE] = {"byte", UNSIGNED, 1},
    [PMIX_STRING] = {"string", STRING, sizeof(char *)},
    [PMIX_SIZE] = {"size", UNSIGNED, sizeof(size_t)},
    [PMIX_PID] = {"pid", SIGNED, sizeof(pid_t)},
    [PMIX_INT] = {"int", SIGNED, 4},
    [PMIX_INT8] = {"int8", SIGNED, 1},
    [PMIX_INT16] = {"int16", SIGNED, 2},
    [PMIX_INT32] = {"int32", SIGNED, 4},
    [PMIX_INT64] = {"int64", SIGNED, 8},
    [PMIX_UINT] = {"uint", UNSIGNED, 4},
    [PMIX_UINT8] = {"uint8", UNSIGNED, 1},
    [PMIX_UINT16] = {"uint16", UNSIGNED, 2},
    [PMIX_UINT32] = {"uint32", UNSIGNED, 4},
    [PMIX_UINT64] = {"uint64", UNSIGNED, 8},
    [PMIX_FLOAT] = {"float", FLOAT, 4},
    [PMIX_DOUBLE] = {"double", DOUBLE, 8},
    [PMIX_TIMEVAL] = {"timeval", STRUCT, sizeof(struct timeval),
                      FIELDS(TYPED(struct timeval, tv_sec, INT64),
                             TYPED(struct timeval, tv_usec, INT64))},
    [PMIX_TIME] = {"time", SIGNED, sizeof(time_t)},
    [PMIX_STATUS] = {"status", SIGNED, 4},
    [PMIX_VALUE] = {"value", VALUE, sizeof(pmix_value_t)},
    [PMIX_PROC] = {"proc", STRUCT, sizeof(pmix_proc_t),
                   FIELDS(SHAPED(pmix_proc_t, nspace, CHARS), TYPED(pmix_proc_t, rank, PROC_RANK))},
    [PMIX_APP] = {"app", STRUCT, sizeof(pmix_app_t),
                  FIELDS(TYPED(pmix_app_t, cmd, STRING), SHAPED(pmix_app_t, argv, STRINGS),
                         SHAPED(pmix_app_t, env, STRINGS), TYPED(pmix_app_t, cwd, STRING),
                         TYPED(pmix_app_t, maxprocs, INT), LIST_OF(pmix_app_t, info, INFO, ninfo))},
    [PMIX_INFO] = {"info", STRUCT, sizeof(pmix_info_t),
                   FIELDS(SHAPED(pmix_info_t, key, CHARS),
                          TYPED(pmix_info_t, flags, INFO_DIRECTIVES),
                          TYPED(pmix_info_t, value, VALUE))},
    [PMIX_PDATA] = {"pdata", STRUCT, sizeof(pmix_pdata_t),
                    FIELDS(TYPED(pmix_pdata_t, proc, PROC), SHAPED(pmix_pdata_t, key, CHARS),
                           TYPED(pmix_pdata_t, value, VALUE))},
    [PMIX_BUFFER] = {"buffer", STRUCT, sizeof(pmix_buffer_t),
                     FIELDS(TYPED(pmix_buffer_t, type, UINT8),
                            BYTES(pmix_buffer_t, base_ptr, bytes_used))},
    [PMIX_BYTE_OBJECT] = {"byte_object", STRUCT, sizeof(pmix_byte_object_t), BLOB},
    [PMIX_KVAL] = {"kval", STRUCT, sizeof(pmix_kval_t),
                   FIELDS(TYPED(pmix_kval_t, key, STRING),
                          {MEMBER(pmix_kval_t, value, BOXED, PMIX_VALUE)})},
    [PMIX_PERSIST] = {"persist", UNSIGNED, 1},
    [PMIX_POINTER] = {"pointer", NOTHING, sizeof(void *)},
    [PMIX_SCOPE] = {"scope", UNSIGNED, 1},
    [PMIX_DATA_RANGE] = {"data_range", UNSIGNED, 1},
    [PMIX_COMMAND] = {"command", UNSIGNED, 1},
    [PMIX_INFO_DIRECTIVES] = {"info_directives", UNSIGNED, 4},
    [PMIX_DATA_TYPE] = {"data_type", UNSIGNED, 2},
    [PMIX_PROC_STATE] = {"proc_state", UNSIGNED, 1},
    [PMIX_PROC_INFO] = {"proc_info", STRUCT, sizeof(pmix_proc_info_t),
                        FIELDS(TYPED(pmix_proc_info_t, proc, PROC),
                               TYPED(pmix_proc_info_t, hostname, STRING),
                               TYPED(pmix_proc_info_t, executable_name, STRING),
                               TYPED(pmix_proc_info_t, pid, PID),
                               TYPED(pmix_proc_info_t, state, PROC_STATE))},
    [PMIX_DATA_ARRAY] = {"data_array", ARRAY, sizeof(pmix_data_array_t)},
    [PMIX_PROC_RANK] = {"proc_rank", UNSIGNED, 4},
    [PMIX_QUERY] = {"query", STRUCT, sizeof(pmix_query_t),
                    FIELDS(SHAPED(pmix_query_t, keys, STRINGS),
                           LIST_OF(pmix_query_t, qualifiers, INFO, nqual))},
    [PMIX_COMPRESSED_STRING] = {"compressed_string", STRUCT, sizeof(pmix_byte_object_t), BLOB},
    [PMIX_ALLOC_DIRECTIVE] = {"alloc_directive", UNSIGNED, 1},
    [PMIX_IOF_CHANNEL] = {"iof_channel", UNSIGNED, 2},
    [PMIX_ENVAR] = {"envar", STRUCT, sizeof(pmix_envar_t),
                    FIELDS(TYPED(pmix_envar_t, envar, STRING), TYPED(pmix_envar_t, value, STRING),
                           TYPED(pmix_envar_t, separator, BYTE))},
    [PMIX_COORD] = {"coord", STRUCT, sizeof(pmix_coord_t),
                    FIELDS(TYPED(pmix_coord_t, view, UINT8),
                           LIST_OF(pmix_coord_t, coord, UINT32, dims))},
    [PMIX_REGATTR] = {"regattr", STRUCT, sizeof(pmix_regattr_t),
                      FIELDS(TYPED(pmix_regattr_t, name, STRING),
                             SHAPED(pmix_regattr_t, string, CHARS),
                             TYPED(pmix_regattr_t, type, DATA_TYPE),
                             SHAPED(pmix_regattr_t, description, STRINGS))},
    [PMIX_REGEX] = {"regex", STRING, sizeof(char *)},
    [PMIX_JOB_STATE] = {"job_state", UNSIGNED, 1},
    [PMIX_LINK_STATE] = {"link_state", UNSIGNED, 1},
    [PMIX_PROC_CPUSET] = {"proc_cpuset", CPUSET, sizeof(pmix_cpuset_t)},
    [PMIX_GEOMETRY] = {"geometry", STRUCT, sizeof(pmix_geometry_t),
                       FIELDS(TYPED(pmix_geometry_t, fabric, SIZE),
                              TYPED(pmix_geometry_t, uuid, STRING),
                              TYPED(pmix_geometry_t, osname, STRING),
                              LIST_OF(pmix_geometry_t, coordinates, COORD, ncoords))},
    [PMIX_DEVICE_DIST] = {"device_dist", STRUCT, sizeof(pmix_device_distance_t),
                          FIELDS(TYPED(pmix_device_distance_t, uuid, STRING),
                                 TYPED(pmix_device_distance_t, osname, STRING),
                                 TYPED(pmix_device_distance_t, type, DEVTYPE),
                                 TYPED(pmix_device_distance_t, mindist, UINT16),
                                 TYPED(pmix_device_distance_t, maxdist, UINT16))},
    [PMIX_ENDPOINT] = {"endpoint", STRUCT, sizeof(pmix_endpoint_t),
                       FIELDS(TYPED(pmix_endpoint_t, uuid, STRING),
                              TYPED(pmix_endpoint_t, osname, STRING),
                              TYPED(pmix_endpoint_t, endpt, BYTE_OBJECT))},
    [PMIX_TOPO] = {"topo", TOPOLOGY, sizeof(pmix_topology_t)},
    [PMIX_DEVTYPE] = {"devtype", UNSIGNED, 8},
    [PMIX_LOCTYPE] = {"loctype", UNSIGNED, 2},
    [PMIX_COMPRESSED_BYTE_OBJECT] = {"compressed_byte_object", STRUCT, sizeof(pmix_byte_object_t),
                                     BLOB},
    [PMIX_PROC_NSPACE] = {"proc_nspace", NSPACE, sizeof(pmix_nspace_t)},
    [PMIX_PROC_STATS] = {"proc_stats", STRUCT, sizeof(pmix_proc_stats_t),
                         FIELDS(STAT(node, STRING), STAT(proc, PROC), STAT(pid, PID),
                                STAT(cmd, STRING), STAT(state, BYTE), STAT(time, TIMEVAL),
                                STAT(priority, INT32), STAT(num_threads, INT16), STAT(pss, FLOAT),
                                STAT(vsize, FLOAT), STAT(rss, FLOAT), STAT(processor, INT16),
                                STAT(sample_time, TIMEVAL))},
    [PMIX_DISK_STATS] = {"disk_stats", STRUCT, sizeof(pmix_disk_stats_t),
                         FIELDS(TYPED(pmix_disk_stats_t, disk, STRING), DISK(num_reads_completed),
                                DISK(num_reads_merged), DISK(num_sectors_read),
                                DISK(milliseconds_reading), DISK(num_writes_completed),
                                DISK(num_writes_merged), DISK(num_sectors_written),
                                DISK(milliseconds_writing), DISK(num_ios_in_progress),
                                DISK(milliseconds_io), DISK(weighted_milliseconds_io))},
    [PMIX_NET_STATS] = {"net_stats", STRUCT, sizeof(pmix_net_stats_t),
                        FIELDS(TYPED(pmix_net_stats_t, net_interface, STRING), NET(num_bytes_recvd),
                               NET(num_packets_recvd), NET(num_recv_errs), NET(num_bytes_sent),
                               NET(num_packets_sent), NET(num_send_errs))},
    [PMIX_NODE_STATS] = {"node_stats", STRUCT, sizeof(pmix_node_stats_t),
                         FIELDS(TYPED(pmix_node_stats_t, node, STRING), NODE(la), NODE(la5),
                                NODE(la15), NODE(total_mem), NODE(free_mem), NODE(buffers),
                                NODE(cached), NODE(swap_cached), NODE(swap_total), NODE(swap_free),
                                NODE(mapped), TYPED(pmix_node_stats_t, sample_time, TIMEVAL),
                                LIST_OF(pmix_node_stats_t, diskstats, DISK_STATS, ndiskstats),
                                LIST_OF(pmix_node_stats_t, netstats, NET_STATS, nnetstats))},
    [PMIX_DATA_BUFFER] = {"data_buffer", STRUCT, sizeof(pmix_data_buffer_t),
                          FIELDS(BYTES(pmix_data_buffer_t, base_ptr, bytes_used))},
    [PMIX_STOR_MEDIUM] = {"stor_medium", UNSIGNED, 8},
    [PMIX_STOR_ACCESS] = {"stor_access", UNSIGNED, 8},
    [PMIX_STOR_PERSIST] = {"stor_persist", UNSIGNED, 8},
    [PMIX_STOR_ACCESS_TYPE] = {"stor_access_type", UNSIGNED, 2},
};

bool is_boxed(int type) {
    switch (type) {
    case PMIX_PROC:
    case PMIX_PROC_NSPACE:
    case PMIX_PROC_INFO:
    case PMIX_DATA_ARRAY:
    case PMIX_COORD:
    case PMIX_TOPO:
    case PMIX_PROC_CPUSET:
    case PMIX_GEOMETRY:
    case PMIX_DEVICE_DIST:
    case PMIX_ENDPOINT:
    case PMIX_REGATTR:
    case PMIX_PROC_STATS:
    case PMIX_DISK_STATS:
    case PMIX_NET_STATS:
    case PMIX_NODE_STATS:
    case PMIX_DATA_BUFFER: return true;
    default: return false;
    }
}
