/* A libpmix client that prints what its launcher has told it.
 *
 *   told KEY...    writes "job KEY=VALUE" and "rank KEY=VALUE" to the file keys.RANK, for the keys that it has
 */
#include <pmix.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void show(FILE *file, const char *whose, const pmix_proc_t *proc, const char *key)
{
    pmix_info_t optional;
    pmix_value_t *value = NULL;
    bool yes = true;

    PMIx_Info_load(&optional, PMIX_OPTIONAL, &yes, PMIX_BOOL);
    if (PMIx_Get(proc, key, &optional, 1, &value) != PMIX_SUCCESS || !value) return;
    fprintf(file, "%s %s=", whose, key);
    switch (value->type) {
    case PMIX_STRING: fprintf(file, "%.*s\n", value->data.string ? (int) strcspn(value->data.string, "\n") : 0, value->data.string); break;
    case PMIX_UINT16: fprintf(file, "%u\n", value->data.uint16); break;
    case PMIX_UINT32:
    case PMIX_PROC_RANK: fprintf(file, "%u\n", value->data.uint32); break;
    case PMIX_PID: fprintf(file, "%s\n", value->data.pid == getpid() ? "own pid" : "another pid"); break;
    case PMIX_DATA_ARRAY: fprintf(file, "%zu of type %d\n", value->data.darray->size, value->data.darray->type); break;
    default: fprintf(file, "type %d\n", value->type);
    }
}

int main(int argc, char **argv)
{
    pmix_proc_t me, job;
    char name[32];

    if (PMIx_Init(&me, NULL, 0) != PMIX_SUCCESS) return 1;
    PMIX_LOAD_PROCID(&job, me.nspace, PMIX_RANK_WILDCARD);
    snprintf(name, sizeof name, "keys.%u", me.rank);
    FILE *file = fopen(name, "w");
    for (int i = 1; i < argc; i++) {
        show(file, "job", &job, argv[i]);
        show(file, "rank", &me, argv[i]);
    }
    return fclose(file) || PMIx_Fence(NULL, 0, NULL, 0) || PMIx_Finalize(NULL, 0);
}
