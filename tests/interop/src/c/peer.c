/* Drives a C library for the tests: `peer plain|described opal|pmix|pmix-v3`.
 *
 * Each line of standard input is a request, and gets one line of JSON.
 *
 *   pack TYPE COUNT SEED   packs random values into a new buffer: {status, values, bytes}
 *   load HEX               replaces the buffer that `unpack` reads
 *   unpack TYPE ROOM       makes one ordinary unpack call: {status, values, left}
 *   repack                 packs what that call gave into a new buffer: {status, bytes}
 *
 * Values are spelled as in the test vectors, from the fields of the C structs.
 * Nothing is freed: the program is short-lived.
 */
#include "peer.h"

#include <stdlib.h>
#include <string.h>

bool is_v3;

static void *loaded;
static struct {
    int type;
    int32_t count;
    void *slots;
} last_read;

/* The tests show an unfinished answer. Standard error has only the libraries' chatter. */
void die(const char *why) {
    printf("%s", why);
    exit(1);
}

/* The next word of the request, which is empty if there are no more. */
static const char *next_word(void) {
    const char *word = strtok(NULL, " \n");
    return word ? word : "";
}

static void pack_and_spell(int type, void *slots, int32_t count) {
    void *buffer = buffer_holding(NULL, 0);
    printf("\"status\":%d,\"bytes\":", pack(buffer, slots, count, type));
    spell_unread(buffer);
}

static void answer_pack(void) {
    int type = type_named(next_word());
    int count = atoi(next_word());
    seed_with(strtoull(next_word(), NULL, 10));
    void *slots = random_slots(type, count);

    pack_and_spell(type, slots, count);
    printf(",\"values\":");
    spell_slots(type, slots, count);
    spell_extras();
}

static void answer_load(void) {
    const char *hex = next_word();
    size_t len = strlen(hex) / 2;
    uint8_t *bytes = len ? malloc(len) : NULL;
    for (size_t i = 0; i < len; i++)
        bytes[i] = strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    loaded = buffer_holding(bytes, len);
    printf("\"status\":0");
}

static void answer_unpack(void) {
    last_read.type = type_named(next_word());
    last_read.count = atoi(next_word());
    last_read.slots = calloc(last_read.count, slot_size(last_read.type));
    int status = unpack(loaded, last_read.slots, &last_read.count, last_read.type);

    size_t left;
    unread(loaded, &left);
    printf("\"status\":%d,\"left\":%zu,\"values\":", status, left);
    spell_slots(last_read.type, last_read.slots, status ? 0 : last_read.count);
}

int main(int argc, char **argv) {
    if (argc != 3) die("usage: peer plain|described opal|pmix|pmix-v3");
    is_v3 = !strcmp(argv[2], "pmix-v3");
    start(!strcmp(argv[1], "described"));

    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 1) {
        const char *request = strtok(line, " \n");
        printf("{");
        if (!strcmp(request, "pack")) answer_pack();
        else if (!strcmp(request, "load")) answer_load();
        else if (!strcmp(request, "unpack")) answer_unpack();
        else if (!strcmp(request, "repack"))
            pack_and_spell(last_read.type, last_read.slots, last_read.count);
        else answer_own(request, next_word());
        printf("}\n");
        fflush(stdout);
    }
    return 0;
}
