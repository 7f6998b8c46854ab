/* Puts a string that is long enough for libpmix to compress, for `rank long` to read. */
#include <pmix.h>
#include <string.h>

int main(void)
{
    static char text[100001];
    pmix_proc_t me;
    pmix_value_t value = {PMIX_STRING, {.string = memset(text, 'x', sizeof text - 1)}};
    pmix_info_t collect = {PMIX_COLLECT_DATA, 0, {PMIX_BOOL, {.flag = true}}};

    return PMIx_Init(&me, NULL, 0) || PMIx_Put(PMIX_GLOBAL, "demo.long", &value) || PMIx_Commit()
        || PMIx_Fence(NULL, 0, &collect, 1) || PMIx_Fence(NULL, 0, &collect, 1) || PMIx_Finalize(NULL, 0);
}
