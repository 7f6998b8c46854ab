/* A libpmix client that uses what the others leave out. It exits 0 only if all was right.
 *
 *   more keys     what the launcher says about every rank, and a second round of keys
 *   more group    a group whose members each say something about themselves (libpmix 5 and later)
 */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(good) do { if (!(good)) { printf("line %d: %s\n", __LINE__, #good); exit(1); } } while (0)

static pmix_proc_t me, all;

static pmix_value_t *get(pmix_rank_t rank, const char *key, pmix_info_t *info)
{
    pmix_proc_t proc;
    pmix_value_t *value;
    PMIX_LOAD_PROCID(&proc, me.nspace, rank);
    pmix_status_t status = PMIx_Get(&proc, key, info, info != NULL, &value);
    if (status != PMIX_SUCCESS) printf("%s of rank %u: %d\n", key, rank, status);
    CHECK(status == PMIX_SUCCESS);
    return value;
}

static void keys(uint32_t size)
{
    const char *rounds[] = {"first", "second"};
    for (int round = 0; round < 2; round++) {
        pmix_value_t value;
        uint32_t number = 100 * round + me.rank;
        PMIx_Value_load(&value, &number, PMIX_UINT32);
        CHECK(PMIx_Put(PMIX_GLOBAL, rounds[round], &value) == PMIX_SUCCESS);
        CHECK(PMIx_Commit() == PMIX_SUCCESS);
        /* There is no fence, so each get waits for the other's commit. */
        for (pmix_rank_t rank = 0; rank < size; rank++)
            CHECK(get(rank, rounds[round], NULL)->data.uint32 == 100 * round + rank);
    }
    printf("rank %u sees", me.rank);
    for (pmix_rank_t rank = 0; rank < size; rank++)
        printf(" %s/%u", get(rank, PMIX_HOSTNAME, NULL)->data.string, get(rank, PMIX_LOCAL_RANK, NULL)->data.uint16);
    printf("\n");
}

static void group(uint32_t size)
{
    pmix_info_t infos[2], own, qualifier, *results;
    pmix_data_array_t about_me = {PMIX_INFO, 1, &own};
    size_t count, number = 10 + me.rank, context = 0;
    bool yes = true;

    PMIx_Info_load(&own, "pmix.grp.lclid", &number, PMIX_SIZE);
    PMIx_Info_load(&infos[0], PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
    PMIx_Info_load(&infos[1], "pmix.grp.info", &about_me, PMIX_DATA_ARRAY);
    CHECK(PMIx_Group_construct("demo", &all, 1, infos, 2, &results, &count) == PMIX_SUCCESS);
    for (size_t i = 0; i < count; i++)
        if (!strcmp(results[i].key, PMIX_GROUP_CONTEXT_ID)) context = results[i].value.data.size;
    CHECK(context != 0);
    CHECK(PMIx_Group_destruct("demo", NULL, 0) == PMIX_SUCCESS);

    PMIx_Info_load(&qualifier, PMIX_GROUP_CONTEXT_ID, &context, PMIX_SIZE);
    qualifier.flags = 0x08; /* PMIX_INFO_QUALIFIER */
    for (pmix_rank_t rank = 0; rank < size; rank++)
        CHECK(get(rank, "pmix.grp.lclid", &qualifier)->data.size == 10 + rank);
    printf("context %zu\n", context);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && PMIx_Init(&me, NULL, 0) == PMIX_SUCCESS);
    PMIX_LOAD_PROCID(&all, me.nspace, PMIX_RANK_WILDCARD);
    (strcmp(argv[1], "keys") ? group : keys)(get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, NULL)->data.uint32);
    fflush(stdout);
    CHECK(PMIx_Fence(&all, 1, NULL, 0) == PMIX_SUCCESS);
    return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}
