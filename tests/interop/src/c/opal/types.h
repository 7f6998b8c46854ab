/* Open MPI's types, as the peer knows them. */
#ifndef PEER_OPAL_TYPES_H
#define PEER_OPAL_TYPES_H

#include "orte_config.h"

#include "opal/dss/dss.h"
#include "opal/mca/hwloc/base/base.h"
#include "orte/mca/grpcomm/grpcomm.h"
#include "orte/mca/rmaps/rmaps_types.h"
#include "orte/runtime/orte_globals.h"
#include "orte/util/attr.h"

#include "../peer.h"

/* A job's bookmark is an index into the node pool, which has this many nodes. */
#define POOL_SIZE 64

enum kind { SIGNED, UNSIGNED, OTHER };

struct type {
    const char *name;
    int id;
    size_t size;
    enum kind kind;
};

const struct type *type_of(int id);

#endif
