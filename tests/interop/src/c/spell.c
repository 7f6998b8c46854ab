/* The JSON that both libraries' values are made of. */
#include "peer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void spell_integer(const void *slot, size_t size, bool is_signed) {
    uint64_t bits = size == 1   ? *(uint8_t *)slot
                    : size == 2 ? *(uint16_t *)slot
                    : size == 4 ? *(uint32_t *)slot
                                : *(uint64_t *)slot;
    int spare = 64 - 8 * size;
    if (is_signed) printf("%" PRId64, (int64_t)(bits << spare) >> spare);
    else printf("%" PRIu64, bits);
}

/* Seventeen digits pin a double exactly. */
void spell_real(double real) { printf(isfinite(real) ? "%.16e" : "\"%f\"", real); }

void spell_hex(const void *bytes, size_t len) {
    putchar('"');
    for (size_t i = 0; i < len; i++) printf("%02x", ((const uint8_t *)bytes)[i]);
    putchar('"');
}

static bool is_ascii(const char *text) {
    for (; *text; text++)
        if (*text & 0x80) return false;
    return true;
}

void spell_string(const char *text) {
    if (!text) {
        printf("null");
    } else if (!is_ascii(text)) {
        printf("{\"hex\":");
        spell_hex(text, strlen(text));
        putchar('}');
    } else {
        putchar('"');
        for (; *text; text++)
            printf(*text < ' ' || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
        putchar('"');
    }
}

void spell_strings(char *const *list) {
    putchar('[');
    for (int i = 0; list && list[i]; i++) {
        if (i) putchar(',');
        spell_string(list[i]);
    }
    putchar(']');
}

void spell_slots(int type, const void *slots, size_t count) {
    putchar('[');
    for (size_t i = 0; i < count; i++) {
        if (i) putchar(',');
        spell(type, (const char *)slots + i * slot_size(type));
    }
    putchar(']');
}

void spell_unread(const void *buffer) {
    size_t len;
    const void *bytes = unread(buffer, &len);
    spell_hex(bytes, len);
}

void spell_topology(const char *xml_name, hwloc_topology_t topology) {
    const struct hwloc_topology_support *support = hwloc_topology_get_support(topology);
    char *xml;
    int len;
    if (hwloc_topology_export_xmlbuffer(topology, &xml, &len, 0))
        die("hwloc cannot export a topology");
    printf("{\"%s\":", xml_name);
    spell_string(xml);
    printf(",\"discovery\":");
    spell_hex(support->discovery, sizeof *support->discovery);
    printf(",\"cpubind\":");
    spell_hex(support->cpubind, sizeof *support->cpubind);
    printf(",\"membind\":");
    spell_hex(support->membind, sizeof *support->membind);
    putchar('}');
}
