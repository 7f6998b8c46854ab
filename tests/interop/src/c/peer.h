/* What the peer's main loop shares with the code for each library. */
#ifndef PEER_H
#define PEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <hwloc.h>

#define LEN(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PICK(array) ((array)[below(LEN(array))])

_Noreturn void die(const char *why);

/* Each library provides these. A slot is one element of the array that its pack call takes. */
/* Whether libpmix is made to use its v3 coding. */
extern bool is_v3;

void start(bool described);
int type_named(const char *name);
size_t slot_size(int type);
void fill(int type, void *slot);
void spell(int type, const void *slot);
void *buffer_holding(void *bytes, size_t len);
const void *unread(const void *buffer, size_t *len);
int pack(void *buffer, void *slots, int32_t count, int type);
int unpack(void *buffer, void *slots, int32_t *count, int type);
/* Prints any further members of the answer to `pack`, each after a comma. */
void spell_extras(void);
/* Answers a request that only this library knows. */
void answer_own(const char *request, const char *argument);

/* spell.c: JSON, on standard output. */
void spell_integer(const void *slot, size_t size, bool is_signed);
void spell_real(double real);
void spell_hex(const void *bytes, size_t len);
void spell_string(const char *text);
void spell_strings(char *const *list);
void spell_slots(int type, const void *slots, size_t count);
void spell_unread(const void *buffer);
void spell_topology(const char *xml_name, hwloc_topology_t topology);

/* random.c: seeded values. */
void seed_with(uint64_t seed);
int below(int bound);
void fill_integer(void *slot, size_t size);
double random_real(void);
void *random_bytes(size_t *len);
char *random_text(int max_len);
char *random_text_or_null(void);
char **random_strings(void);
hwloc_topology_t random_topology(void);
void *random_slots(int type, size_t count);

#endif
