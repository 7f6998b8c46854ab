/* Unpacks each line's bytes with generated code, packs the value again, and prints that. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"

typedef int echo_t(buffer_t *in, buffer_t *out, const char **step);

#define ECHO(type)                                                        \
    static int echo_##type(buffer_t *in, buffer_t *out, const char **step) \
    {                                                                     \
        type##_t value;                                                   \
        int status = type##_unpack(in, &value);                           \
        if (0 != status) return status;                                   \
        *step = "pack";                                                   \
        status = type##_pack(out, &value);                                \
        type##_free(&value);                                              \
        return status;                                                    \
    }

#include "table.h"

int main(int count, char **arguments)
{
    static char digits[1 << 20];
    int index;
    start_library(2 == count && 0 == strcmp(arguments[1], "described"));
    while (2 == scanf("%d %1048575s", &index, digits)) {
        size_t size = strlen(digits) / 2;
        char *bytes = size > 0 ? malloc(size) : NULL;
        for (size_t i = 0; i < size; i++) {
            bytes[i] = (char)strtoul((char[]){digits[2 * i + 1], digits[2 * i + 2], 0}, NULL, 16);
        }
        buffer_t in, out;
        const char *step = "unpack";
        open_buffer(&in, bytes, size);
        open_buffer(&out, NULL, 0);
        int status = ECHOES[index](&in, &out, &step);
        if (0 != status && (0 != out.bytes_used || ('u' == *step && in.unpack_ptr != in.base_ptr))) abort();
        if (0 != status) printf("%s error %d", step, status);
        for (size_t i = 0; i < out.bytes_used; i++) printf("%02x", (unsigned char)out.base_ptr[i]);
        putchar('\n');
        close_buffer(&in);
        close_buffer(&out);
    }
    return 0;
}
