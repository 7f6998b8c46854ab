//! The names of the built-in type ids, so that an error can say what it found.

#[rustfmt::skip]
pub(super) const OPAL: &[(u16, &str)] = &[
    (1, "byte"), (2, "bool"), (3, "string"), (4, "size"), (5, "pid"), (6, "int"), (7, "int8"),
    (8, "int16"), (9, "int32"), (10, "int64"), (11, "uint"), (12, "uint8"), (13, "uint16"),
    (14, "uint32"), (15, "uint64"), (16, "float"), (17, "double"), (18, "timeval"), (19, "time"),
    (20, "byte_object"), (21, "data_type"), (22, "null"), (23, "pstat"), (24, "node_stat"),
    (25, "hwloc_topo"), (26, "value"), (27, "buffer"), (29, "name"), (30, "jobid"), (31, "vpid"),
    (32, "status"), (39, "envar"), (101, "std_cntr"), (102, "node_state"), (103, "proc_state"),
    (104, "job_state"), (105, "exit_code"), (107, "app_context"), (110, "job"), (111, "node"),
    (112, "proc"), (113, "job_map"), (114, "rml_tag"), (115, "daemon_cmd"), (116, "iof_tag"),
    (117, "attribute"), (118, "signature"),
];

#[rustfmt::skip]
pub(super) const PMIX: &[(u16, &str)] = &[
    (1, "bool"), (2, "byte"), (3, "string"), (4, "size"), (5, "pid"), (6, "int"), (7, "int8"),
    (8, "int16"), (9, "int32"), (10, "int64"), (11, "uint"), (12, "uint8"), (13, "uint16"),
    (14, "uint32"), (15, "uint64"), (16, "float"), (17, "double"), (18, "timeval"), (19, "time"),
    (20, "status"), (21, "value"), (22, "proc"), (23, "app"), (24, "info"), (25, "pdata"),
    (26, "buffer"), (27, "byte_object"), (28, "kval"), (29, "modex"),
    (30, "persist"), (31, "pointer"),
    (32, "scope"), (33, "data_range"), (34, "command"), (35, "info_directives"), (36, "data_type"),
    (37, "proc_state"), (38, "proc_info"), (39, "data_array"), (40, "proc_rank"), (41, "query"),
    (42, "compressed_string"), (43, "alloc_directive"), (44, "info_array"),
    (45, "iof_channel"), (46, "envar"),
    (47, "coord"), (48, "regattr"), (49, "regex"), (50, "job_state"), (51, "link_state"),
    (52, "proc_cpuset"), (53, "geometry"), (54, "device_dist"), (55, "endpoint"), (56, "topo"),
    (57, "devtype"), (58, "loctype"), (59, "compressed_byte_object"), (60, "proc_nspace"),
    (61, "proc_stats"), (62, "disk_stats"), (63, "net_stats"), (64, "node_stats"),
    (65, "data_buffer"), (66, "stor_medium"), (67, "stor_access"), (68, "stor_persist"),
    (69, "stor_access_type"), (70, "device"), (71, "resblock_directive"), (72, "resource_unit"),
    (73, "node_pid"),
];
