#define TRY(step)                                       \
    do {                                                \
        int status_ = (step);                           \
        if (LIBRARY_SUCCESS != status_) return status_; \
    } while (0)

/* The value to be packed breaks a rule of its type. */
#define BAD_VALUE LIBRARY_ERR_BAD_PARAM

/* The bytes are not a value of the type. */
#define BAD_BYTES LIBRARY_ERR_UNPACK_FAILURE

#define TOO_SHORT LIBRARY_ERR_UNPACK_READ_PAST_END_OF_BUFFER

#define NO_MEMORY LIBRARY_NO_MEMORY

/* How many types may lie inside each other, so that no input can use up the stack. */
#define MAX_DEPTH 256

/* In the place of the most bytes that a string may have: any number, and it may be NULL. */
#define OR_NULL SIZE_MAX

/* Likewise, but it may not be NULL. */
#define NOT_NULL (SIZE_MAX - 1)

#define ALLOCATE(pointer, count)                        \
    do {                                                \
        (pointer) = calloc((count), sizeof *(pointer)); \
        if (NULL == (pointer)) return NO_MEMORY;        \
    } while (0)

static size_t unread(const library_buffer_t *buffer)
{
    return NULL == buffer->unpack_ptr ? 0 : (size_t)(buffer->pack_ptr - buffer->unpack_ptr);
}

/* Every element has a byte at least, so the bytes that remain bound a count. */
static int check_count(const library_buffer_t *buffer, int64_t count)
{
    if (count < 0 || count > INT32_MAX) return BAD_BYTES;
    return (size_t)count <= unread(buffer) ? LIBRARY_SUCCESS : TOO_SHORT;
}

/* Gives an empty list as many zeroed elements as the buffer says it has. */
#define RESERVE(buffer, list, wanted)                 \
    do {                                              \
        int64_t count_ = (int64_t)(wanted);           \
        TRY(check_count((buffer), count_));           \
        if (0 == count_) break;                       \
        ALLOCATE((list).items, (size_t)count_);       \
        (list).count = (size_t)count_;                \
    } while (0)

/* Adds a zeroed element. The list's room doubles whenever its count is a power of two. */
#define APPEND(list)                                                          \
    do {                                                                      \
        if (0 == ((list).count & ((list).count - 1))) {                       \
            size_t room_ = (list).count > 0 ? 2 * (list).count : 1;           \
            if (room_ > SIZE_MAX / sizeof *(list).items) return NO_MEMORY;    \
            void *grown_ = realloc((list).items, room_ * sizeof *(list).items); \
            if (NULL == grown_) return NO_MEMORY;                             \
            (list).items = grown_;                                            \
        }                                                                     \
        memset(&(list).items[(list).count++], 0, sizeof *(list).items);       \
    } while (0)

/* Takes the next bytes where they are, as a buffer that is only read. */
static int borrow(library_buffer_t *buffer, uint64_t size, library_buffer_t *part)
{
    if (size > unread(buffer)) return TOO_SHORT;
    *part = *buffer;
    if (size > 0) buffer->unpack_ptr += size;
    part->pack_ptr = buffer->unpack_ptr;
    part->bytes_used -= unread(buffer);
    return LIBRARY_SUCCESS;
}

/* Takes a string of this size, NUL included, where it is. The library would not look for that NUL. */
static int borrow_text(library_buffer_t *buffer, uint64_t size, size_t max_length, const char **text)
{
    library_buffer_t part;
    TRY(borrow(buffer, size, &part));
    *text = 0 == size ? NULL : part.unpack_ptr;
    if (0 == size) return OR_NULL == max_length ? LIBRARY_SUCCESS : BAD_BYTES;
    bool is_whole = memchr(*text, '\0', size) == *text + size - 1;
    return is_whole && size - 1 <= max_length ? LIBRARY_SUCCESS : BAD_BYTES;
}

static int check_texts(char *const *texts, size_t count, size_t max_length)
{
    for (size_t i = 0; i < count && OR_NULL != max_length; i++) {
        if (NULL == texts[i] || strlen(texts[i]) > max_length) return BAD_VALUE;
    }
    return LIBRARY_SUCCESS;
}

static int take_tail(library_buffer_t *buffer, wire_bytes_t *bytes)
{
    size_t size = unread(buffer);
    if (0 == size) return LIBRARY_SUCCESS;
    ALLOCATE(bytes->data, size);
    bytes->size = size;
    memcpy(bytes->data, buffer->unpack_ptr, size);
    buffer->unpack_ptr += size;
    return LIBRARY_SUCCESS;
}

/* Removes what a failed pack has written after the first `used` bytes. */
static int keep_if_whole(library_buffer_t *buffer, size_t used, int status)
{
    if (LIBRARY_SUCCESS != status && NULL != buffer->base_ptr) {
        buffer->bytes_used = used;
        buffer->pack_ptr = buffer->base_ptr + used;
    }
    return status;
}

static int copy_text(char **copy, const char *text)
{
    ALLOCATE(*copy, strlen(text) + 1);
    memcpy(*copy, text, strlen(text));
    return LIBRARY_SUCCESS;
}

static const char *text_of(const char *text)
{
    return NULL == text ? "" : text;
}

/* A peer's bool can be any byte. */
static void settle_bools(void *values, size_t count)
{
    unsigned char *bytes = values;
    for (size_t i = 0; i < count; i++) bytes[i] = 0 != bytes[i];
}

/* Room for any double with no exponent. */
#define FLOAT_TEXT_SIZE 352

/* The library would round a float to six decimals. This writes as many more as it needs. */
static void spell_float(char *text, const void *values, size_t index, bool is_double)
{
    double value = is_double ? ((const double *)values)[index] : ((const float *)values)[index];
    for (int decimals = 6; decimals < FLOAT_TEXT_SIZE - 4; decimals++) {
        snprintf(text, FLOAT_TEXT_SIZE, "%.*f", decimals, value);
        if (isnan(value) || value == (is_double ? strtod(text, NULL) : strtof(text, NULL))) return;
    }
}

/* The library would stop at a decimal point or comma that is not its locale's, and report nothing. */
static int parse_float(const char *text, void *values, size_t index, bool is_double)
{
    char *copy, *end;
    TRY(copy_text(&copy, text));
    char *point = strpbrk(copy, ".,");
    if (NULL != point) *point = *localeconv()->decimal_point;
    if (is_double) {
        ((double *)values)[index] = strtod(copy, &end);
    } else {
        ((float *)values)[index] = strtof(copy, &end);
    }
    bool is_whole = end != copy && '\0' == *end;
    free(copy);
    return is_whole ? LIBRARY_SUCCESS : BAD_BYTES;
}

/* Copies one member of each of `count` structs into a new array. */
static int gather(void **column, const void *structs, size_t stride, size_t offset, size_t size, size_t count)
{
    char *members = *column = calloc(count + 1, size);
    if (NULL == members) return NO_MEMORY;
    for (size_t i = 0; i < count; i++) memcpy(members + i * size, (const char *)structs + i * stride + offset, size);
    return LIBRARY_SUCCESS;
}

/* Frees an array that has been packed, and passes on how that went. */
static int release(void *column, int status)
{
    free(column);
    return status;
}

/* The reverse of gathering. It hands over what a failed unpack has allocated too. */
static int scatter(void *column, void *structs, size_t stride, size_t offset, size_t size, size_t count, int status)
{
    for (size_t i = 0; i < count; i++) memcpy((char *)structs + i * stride + offset, (char *)column + i * size, size);
    return release(column, status);
}

static int64_t as_signed(uint64_t number, bool *overflow)
{
    *overflow |= number > INT64_MAX;
    return (int64_t)number;
}

static int64_t within(int64_t number, int64_t least, int64_t most, bool *overflow)
{
    *overflow |= number < least || number > most;
    return number;
}

static int64_t sum_of(int64_t left, int64_t right, bool *overflow)
{
    *overflow |= __builtin_add_overflow(left, right, &left);
    return left;
}

static int64_t difference_of(int64_t left, int64_t right, bool *overflow)
{
    *overflow |= __builtin_sub_overflow(left, right, &left);
    return left;
}

static int64_t product_of(int64_t left, int64_t right, bool *overflow)
{
    *overflow |= __builtin_mul_overflow(left, right, &left);
    return left;
}

static int64_t quotient_of(int64_t left, int64_t right, bool *overflow)
{
    *overflow |= 0 == right || (INT64_MIN == left && -1 == right);
    return *overflow ? 0 : left / right;
}

static int64_t remainder_of(int64_t left, int64_t right, bool *overflow)
{
    *overflow |= 0 == right || (INT64_MIN == left && -1 == right);
    return *overflow ? 0 : left % right;
}

static uint64_t unsigned_result(uint64_t left, char operation, uint64_t right, bool *overflow)
{
    switch (operation) {
        case '+': *overflow |= __builtin_add_overflow(left, right, &left); return left;
        case '-': *overflow |= __builtin_sub_overflow(left, right, &left); return left;
        case '*': *overflow |= __builtin_mul_overflow(left, right, &left); return left;
        default: *overflow |= 0 == right; return *overflow ? 0 : '/' == operation ? left / right : left % right;
    }
}
