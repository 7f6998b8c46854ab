#if PMIX_NUMERIC_VERSION < 0x00040100
#error "This code checks lengths in the coding of libpmix 4.1 and later."
#endif

static int put(pmix_data_buffer_t *buffer, const void *values, size_t count, pmix_data_type_t type)
{
    if (count > INT32_MAX) return BAD_VALUE;
    return PMIx_Data_pack(NULL, buffer, count > 0 ? (void *)values : &count, (int32_t)count, type);
}

/* The library believes any count or length, so they are read here first. They have seven bits in a byte. */
static int take_varint(pmix_data_buffer_t *buffer, uint64_t *number)
{
    *number = 0;
    for (int shift = 0; unread(buffer) > 0; shift += 7) {
        uint64_t byte = (unsigned char)*buffer->unpack_ptr++;
        *number |= (56 == shift ? byte : byte & 0x7f) << shift;
        if (56 == shift || byte < 0x80) return PMIX_SUCCESS;
    }
    return TOO_SHORT;
}

/* An int32 has its sign in its lowest bit. */
static int take_length(pmix_data_buffer_t *buffer, int32_t *length)
{
    uint64_t number;
    TRY(take_varint(buffer, &number));
    *length = (int32_t)(number / 2);
    return 0 == number % 2 && number / 2 <= INT32_MAX ? PMIX_SUCCESS : BAD_BYTES;
}

/* In a described buffer, a count follows the tag of its type, which no count starts like. */
static int take_count(pmix_data_buffer_t *buffer, int32_t *count, bool *is_described)
{
    *is_described = unread(buffer) > 0 && PMIX_INT32 == *buffer->unpack_ptr;
    if (*is_described) buffer->unpack_ptr++;
    return take_length(buffer, count);
}

/* Finds the count of the next call, and reads nothing. */
static int peek_count(const pmix_data_buffer_t *buffer, int32_t *count)
{
    pmix_data_buffer_t ahead = *buffer;
    return take_count(&ahead, count, &(bool){false});
}

static int take_header(pmix_data_buffer_t *buffer, size_t count, pmix_data_type_t type)
{
    int32_t found;
    bool is_described;
    uint64_t tag = type;
    TRY(take_count(buffer, &found, &is_described));
    if (is_described) TRY(take_varint(buffer, &tag));
    if (tag != type) return PMIX_ERR_PACK_MISMATCH;
    return (size_t)found == count ? PMIX_SUCCESS : BAD_BYTES;
}

static int varints_in(pmix_data_type_t type)
{
    switch (type) {
        case PMIX_INT16: case PMIX_INT32: case PMIX_INT64: case PMIX_UINT16: case PMIX_UINT32: case PMIX_UINT64:
        case PMIX_INT: case PMIX_UINT: case PMIX_SIZE: case PMIX_PID: case PMIX_TIME: case PMIX_STATUS:
        case PMIX_PROC_RANK: case PMIX_INFO_DIRECTIVES: case PMIX_DATA_TYPE: case PMIX_IOF_CHANNEL: return 1;
        case PMIX_TIMEVAL: return 2;
        default: return 0;
    }
}

/* The library would read past a buffer that ends between two integers, so those are looked at first. */
static int take(pmix_data_buffer_t *buffer, void *values, size_t count, pmix_data_type_t type)
{
    pmix_data_buffer_t ahead = *buffer;
    TRY(take_header(0 == count ? buffer : &ahead, count, type));
    if (0 == count) return PMIX_SUCCESS;
    for (size_t i = 0; i < count * varints_in(type); i++) TRY(take_varint(&ahead, &(uint64_t){0}));
    TRY(PMIx_Data_unpack(NULL, buffer, values, &(int32_t){(int32_t)count}, type));
    if (PMIX_BOOL == type) settle_bools(values, count);
    return PMIX_SUCCESS;
}

static int put_texts(pmix_data_buffer_t *buffer, char *const *texts, size_t count, size_t max_length)
{
    TRY(check_texts(texts, count, max_length));
    return put(buffer, texts, count, PMIX_STRING);
}

static int look_at_text(pmix_data_buffer_t *buffer, size_t max_length, const char **text)
{
    int32_t size;
    TRY(take_length(buffer, &size));
    return borrow_text(buffer, (uint64_t)size, max_length, text);
}

/* Unpacks strings or procs, once it has seen that the text of each is whole. */
static int take_checked(pmix_data_buffer_t *buffer, void *values, size_t count, pmix_data_type_t type, size_t max_length)
{
    pmix_data_buffer_t ahead = *buffer;
    const char *text;
    TRY(take_header(&ahead, count, type));
    for (size_t i = 0; i < count; i++) {
        TRY(look_at_text(&ahead, max_length, &text));
        if (PMIX_PROC == type) TRY(take_varint(&ahead, &(uint64_t){0}));
    }
    return take(buffer, values, count, type);
}

static int take_texts(pmix_data_buffer_t *buffer, char **texts, size_t count, size_t max_length)
{
    return take_checked(buffer, texts, count, PMIX_STRING, max_length);
}

static int take_procs(pmix_data_buffer_t *buffer, pmix_proc_t *procs, size_t count)
{
    return take_checked(buffer, procs, count, PMIX_PROC, PMIX_MAX_NSLEN);
}

/* Reads the string that selects a variant, and leaves it in the buffer. */
static int take_name(pmix_data_buffer_t *buffer, const char **name)
{
    TRY(take_header(buffer, 1, PMIX_STRING));
    return look_at_text(buffer, NOT_NULL, name);
}

/* Packs values as the type `like`, which has the bytes of `type`, and then corrects the tag. */
static int put_like(pmix_data_buffer_t *buffer, const void *values, size_t count, pmix_data_type_t like,
                    pmix_data_type_t type)
{
    size_t start = buffer->bytes_used;
    TRY(put(buffer, values, count, like));
    pmix_data_buffer_t call = *buffer;
    bool is_described;
    call.unpack_ptr = call.base_ptr + start;
    TRY(take_count(&call, &(int32_t){0}, &is_described));
    if (is_described) *call.unpack_ptr = (char)type;
    return PMIX_SUCCESS;
}

static int put_floats(pmix_data_buffer_t *buffer, const void *values, size_t count, pmix_data_type_t type)
{
    char text[FLOAT_TEXT_SIZE], **texts;
    int status = PMIX_SUCCESS;
    ALLOCATE(texts, count + 1);
    for (size_t i = 0; i < count && PMIX_SUCCESS == status; i++) {
        spell_float(text, values, i, PMIX_DOUBLE == type);
        status = copy_text(&texts[i], text);
    }
    if (PMIX_SUCCESS == status) status = put_like(buffer, texts, count, PMIX_STRING, type);
    for (size_t i = 0; i < count; i++) free(texts[i]);
    return release(texts, status);
}

static int take_floats(pmix_data_buffer_t *buffer, void *values, size_t count, pmix_data_type_t type)
{
    const char *text;
    TRY(take_header(buffer, count, type));
    for (size_t i = 0; i < count; i++) {
        TRY(look_at_text(buffer, NOT_NULL, &text));
        TRY(parse_float(text, values, i, PMIX_DOUBLE == type));
    }
    return PMIX_SUCCESS;
}

static int put_tail(pmix_data_buffer_t *buffer, const wire_bytes_t *bytes)
{
    if (0 == bytes->size) return PMIX_SUCCESS;
    char *data = (char *)bytes->data;
    pmix_data_buffer_t raw = {data, data + bytes->size, data, bytes->size, bytes->size};
    return PMIx_Data_copy_payload(buffer, &raw);
}

static int put_blobs(pmix_data_buffer_t *buffer, const wire_bytes_t *blobs, size_t count, pmix_data_type_t type)
{
    pmix_byte_object_t *objects;
    ALLOCATE(objects, count + 1);
    for (size_t i = 0; i < count; i++) objects[i] = (pmix_byte_object_t){(char *)blobs[i].data, blobs[i].size};
    return release(objects, put_like(buffer, objects, count, PMIX_BYTE_OBJECT, type));
}

static int borrow_blob(pmix_data_buffer_t *buffer, pmix_data_buffer_t *inner)
{
    uint64_t size;
    TRY(take_varint(buffer, &size));
    return borrow(buffer, size, inner);
}

static int take_blobs(pmix_data_buffer_t *buffer, wire_bytes_t *blobs, size_t count, pmix_data_type_t type)
{
    pmix_data_buffer_t inner;
    TRY(take_header(buffer, count, type));
    for (size_t i = 0; i < count; i++) {
        TRY(borrow_blob(buffer, &inner));
        TRY(take_tail(&inner, &blobs[i]));
    }
    return PMIX_SUCCESS;
}

/* Packs the inner buffer, unless filling it has failed, and frees it. */
static int put_inner(pmix_data_buffer_t *buffer, pmix_data_buffer_t *inner, pmix_data_type_t type, int status)
{
    pmix_byte_object_t bytes = {inner->base_ptr, inner->bytes_used};
    if (PMIX_SUCCESS == status) status = put_like(buffer, &bytes, 1, PMIX_BYTE_OBJECT, type);
    return release(inner->base_ptr, status);
}

static int take_inner(pmix_data_buffer_t *buffer, pmix_data_buffer_t *inner, pmix_data_type_t type)
{
    TRY(take_header(buffer, 1, type));
    return borrow_blob(buffer, inner);
}

static int put_unknown(pmix_data_buffer_t *buffer, const wire_unknown_t *unknown)
{
    return put_tail(buffer, &unknown->bytes);
}

static int take_unknown(pmix_data_buffer_t *buffer, wire_unknown_t *unknown)
{
    return take_tail(buffer, &unknown->bytes);
}
