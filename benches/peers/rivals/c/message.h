/* What the callers of the two C libraries share. src/c/message.rs mirrors it. */
#include <stddef.h>
#include <stdint.h>

/* The head of a library's own message: some values, and a buffer that is reused for them. */
struct message {
    /* Empties the buffer and packs the values. Returns the library's status. */
    int (*pack)(struct message *);
    /* Rewinds the buffer, unpacks new values and frees them. Returns the library's status. */
    int (*unpack)(struct message *);
    const char *(*bytes)(const struct message *, size_t *length);
    void (*release)(struct message *);
};

/* The data of an attribute or an info. The caller keeps the text. */
struct datum {
    enum { DATUM_BOOL, DATUM_INT32, DATUM_UINT32, DATUM_STRING } kind;
    uint32_t bits;
    const char *text;
};
