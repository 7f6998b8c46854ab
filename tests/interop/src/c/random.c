/* The seeded numbers and strings that both libraries' values are made of. */
#include "peer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state;

void seed_with(uint64_t seed) { state = seed; }

/* SplitMix64. */
static uint64_t random_bits(void) {
    uint64_t bits = state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

int below(int bound) { return random_bits() % bound; }

/* Every bit length is as likely as any other, so that varints of every length occur. */
void fill_integer(void *slot, size_t size) {
    uint64_t top = 1ull << below(8 * size);
    uint64_t bits = below(4) ? top | (random_bits() & (top - 1)) : top - below(2);
    if (below(3) == 0) bits = ~bits;
    if (size == 1) *(uint8_t *)slot = bits;
    else if (size == 2) *(uint16_t *)slot = bits;
    else if (size == 4) *(uint32_t *)slot = bits;
    else *(uint64_t *)slot = bits;
}

double random_real(void) {
    static const double EDGES[] = {0.0,  -0.0, INFINITY, -INFINITY, NAN,
                                   -NAN, 1e-7, -1e-7,    5e-7,      0.9999996};
    double digits = (int32_t)random_bits();
    switch (below(5)) {
    case 0: return PICK(EDGES);
    case 1: return digits / 128; /* an exact tie in the seventh decimal, if odd */
    case 2: return ldexp((int64_t)random_bits(), below(1100) - 140);
    default: return ldexp(digits, -below(50));
    }
}

/* Mostly short, and now and then long enough for a second byte of length. */
static int random_len(void) { return below(8) ? below(24) : below(300); }

void *random_bytes(size_t *len) {
    *len = random_len();
    uint8_t *bytes = *len ? malloc(*len) : NULL;
    for (size_t i = 0; i < *len; i++) bytes[i] = random_bits();
    return bytes;
}

char *random_text(int max_len) {
    int len = below(16) ? random_len() % (max_len + 1) : max_len;
    bool printable = below(4);
    char *text = calloc(len + 1, 1);
    for (int i = 0; i < len; i++) text[i] = printable ? ' ' + below(95) : 1 + below(255);
    return text;
}

char *random_text_or_null(void) { return below(6) ? random_text(300) : NULL; }

char **random_strings(void) {
    int count = below(4);
    char **list = count ? calloc(count + 1, sizeof *list) : NULL;
    for (int i = 0; i < count; i++) list[i] = random_text(300);
    return list;
}

hwloc_topology_t random_topology(void) {
    static const char *SHAPES[] = {"core:1 pu:2", "pack:1 core:3 pu:1", "pack:2 pu:1"};
    static hwloc_topology_t loaded[LEN(SHAPES)];
    int shape = below(LEN(SHAPES));
    hwloc_topology_t *topology = &loaded[shape];
    if (!*topology &&
        (hwloc_topology_init(topology) || hwloc_topology_set_synthetic(*topology, SHAPES[shape]) ||
         hwloc_topology_load(*topology)))
        die("hwloc cannot make a topology");
    return *topology;
}

void *random_slots(int type, size_t count) {
    /* One spare, since both libraries refuse NULL even for a count of 0. */
    char *slots = calloc(count + 1, slot_size(type));
    for (size_t i = 0; i < count; i++) fill(type, slots + i * slot_size(type));
    return slots;
}
