/* Starts Open MPI's DSS or libpmix, whichever `wire.h` is for, and makes its buffers. */
#include <stdbool.h>
#include <stdlib.h>

#ifdef FOR_PMIX
#include <pmix_tool.h>

typedef pmix_data_buffer_t buffer_t;

/* libpmix takes its mode from the environment, once for the whole process. It is never finalized, since
 * 4.2 then reads memory that it has freed. */
static void start_library(bool is_described)
{
    pmix_proc_t self;
    pmix_info_t alone = {PMIX_TOOL_DO_NOT_CONNECT, 0, {PMIX_BOOL, {.flag = true}}};
    setenv("PMIX_BFROP_BUFFER_TYPE", is_described ? "PMIX_BFROP_BUFFER_FULLY_DESC" : "PMIX_BFROP_BUFFER_NON_DESC", 1);
    if (PMIX_SUCCESS != PMIx_tool_init(&self, &alone, 1)) abort();
}

/* The buffer takes the bytes over. */
static void open_buffer(buffer_t *buffer, char *bytes, size_t size)
{
    *buffer = (buffer_t){bytes, bytes + size, bytes, size, size};
}

static void close_buffer(buffer_t *buffer)
{
    free(buffer->base_ptr);
}
#else
#include "opal_config.h"
#include "opal/dss/dss.h"
#include "opal/runtime/opal.h"

typedef opal_buffer_t buffer_t;

static opal_dss_buffer_type_t mode;

static void start_library(bool is_described)
{
    mode = is_described ? OPAL_DSS_BUFFER_FULLY_DESC : OPAL_DSS_BUFFER_NON_DESC;
    if (0 != opal_init_util(NULL, NULL)) abort();
}

/* The buffer takes the bytes over. */
static void open_buffer(buffer_t *buffer, char *bytes, size_t size)
{
    OBJ_CONSTRUCT(buffer, opal_buffer_t);
    buffer->type = mode;
    opal_dss.load(buffer, bytes, (int32_t)size);
}

static void close_buffer(buffer_t *buffer)
{
    OBJ_DESTRUCT(buffer);
}
#endif
