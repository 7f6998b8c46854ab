#include "opal/dss/dss_internal.h"

/* What stands in front of values: nothing, their tag in a described buffer, or also their count. */
enum framing { BARE, TAGGED, CALL };

static int put(opal_buffer_t *buffer, enum framing framing, const void *values, size_t count, opal_data_type_t type)
{
    if (count > INT32_MAX) return BAD_VALUE;
    if (CALL == framing) return opal_dss.pack(buffer, values, (int32_t)count, type);
    opal_dss_buffer_type_t mode = buffer->type;
    if (BARE == framing) buffer->type = OPAL_DSS_BUFFER_NON_DESC;
    int status = opal_dss_pack_buffer(buffer, values, (int32_t)count, type);
    buffer->type = mode;
    return status;
}

static int put_header(opal_buffer_t *buffer, enum framing framing, size_t count, opal_data_type_t type)
{
    if (count > INT32_MAX) return BAD_VALUE;
    if (CALL == framing) TRY(put(buffer, TAGGED, &(int32_t){(int32_t)count}, 1, OPAL_INT32));
    if (BARE == framing || OPAL_DSS_BUFFER_FULLY_DESC != buffer->type) return OPAL_SUCCESS;
    return put(buffer, BARE, &type, 1, OPAL_BYTE);
}

static int take_bare(opal_buffer_t *buffer, void *values, size_t count, opal_data_type_t type)
{
    opal_dss_buffer_type_t mode = buffer->type;
    buffer->type = OPAL_DSS_BUFFER_NON_DESC;
    int status = opal_dss_unpack_buffer(buffer, values, &(int32_t){(int32_t)count}, type);
    buffer->type = mode;
    return status;
}

static int take_tag(opal_buffer_t *buffer, opal_data_type_t expected)
{
    opal_data_type_t found = expected;
    if (OPAL_DSS_BUFFER_FULLY_DESC == buffer->type) TRY(take_bare(buffer, &found, 1, OPAL_BYTE));
    return found == expected ? OPAL_SUCCESS : OPAL_ERR_PACK_MISMATCH;
}

static int take_count(opal_buffer_t *buffer, int32_t *count)
{
    TRY(take_tag(buffer, OPAL_INT32));
    return take_bare(buffer, count, 1, OPAL_INT32);
}

/* Finds the count of the next call, and reads nothing. */
static int peek_count(const opal_buffer_t *buffer, int32_t *count)
{
    opal_buffer_t ahead = *buffer;
    return take_count(&ahead, count);
}

static int take_header(opal_buffer_t *buffer, enum framing framing, size_t count, opal_data_type_t type)
{
    int32_t found = (int32_t)count;
    if (CALL == framing) TRY(take_count(buffer, &found));
    if (found != (int32_t)count) return BAD_BYTES;
    return BARE == framing ? OPAL_SUCCESS : take_tag(buffer, type);
}

/* The library believes any count, and cannot unpack a call of no values. So the header is checked first. */
static int take(opal_buffer_t *buffer, enum framing framing, void *values, size_t count, opal_data_type_t type)
{
    opal_buffer_t ahead = *buffer;
    TRY(take_header(&ahead, framing, count, type));
    if (CALL == framing && count > 0) {
        TRY(opal_dss.unpack(buffer, values, &(int32_t){(int32_t)count}, type));
    } else {
        TRY(take_bare(&ahead, count > 0 ? values : &(uint64_t){0}, count, type));
        buffer->unpack_ptr = ahead.unpack_ptr;
    }
    if (OPAL_BOOL == type) settle_bools(values, count);
    return OPAL_SUCCESS;
}

static int put_texts(opal_buffer_t *buffer, enum framing framing, char *const *texts, size_t count, size_t max_length)
{
    TRY(check_texts(texts, count, max_length));
    return put(buffer, framing, texts, count, OPAL_STRING);
}

static int look_at_text(opal_buffer_t *buffer, size_t max_length, const char **text)
{
    uint32_t size = 0;
    TRY(take_bare(buffer, &size, 1, OPAL_UINT32));
    return borrow_text(buffer, size, max_length, text);
}

/* Unpacks strings, once it has seen that each is whole. */
static int take_texts(opal_buffer_t *buffer, enum framing framing, char **texts, size_t count, size_t max_length)
{
    opal_buffer_t ahead = *buffer;
    const char *text;
    TRY(take_header(&ahead, framing, count, OPAL_STRING));
    for (size_t i = 0; i < count; i++) TRY(look_at_text(&ahead, max_length, &text));
    return take(buffer, framing, texts, count, OPAL_STRING);
}

/* Reads the string that selects a variant, and leaves it in the buffer. */
static int take_name(opal_buffer_t *buffer, enum framing framing, const char **name)
{
    TRY(take_header(buffer, framing, 1, OPAL_STRING));
    return look_at_text(buffer, NOT_NULL, name);
}

static int put_floats(opal_buffer_t *buffer, enum framing framing, const void *values, size_t count, opal_data_type_t type)
{
    char text[FLOAT_TEXT_SIZE];
    TRY(put_header(buffer, framing, count, type));
    for (size_t i = 0; i < count; i++) {
        spell_float(text, values, i, OPAL_DOUBLE == type);
        TRY(put(buffer, BARE, &(char *){text}, 1, OPAL_STRING));
    }
    return OPAL_SUCCESS;
}

static int take_floats(opal_buffer_t *buffer, enum framing framing, void *values, size_t count, opal_data_type_t type)
{
    const char *text;
    TRY(take_header(buffer, framing, count, type));
    for (size_t i = 0; i < count; i++) {
        TRY(look_at_text(buffer, NOT_NULL, &text));
        TRY(parse_float(text, values, i, OPAL_DOUBLE == type));
    }
    return OPAL_SUCCESS;
}

static int put_raw(opal_buffer_t *buffer, const void *data, size_t size)
{
    return 0 == size ? OPAL_SUCCESS : put(buffer, BARE, data, size, OPAL_BYTE);
}

static int put_tail(opal_buffer_t *buffer, const wire_bytes_t *bytes)
{
    return put_raw(buffer, bytes->data, bytes->size);
}

/* Writes a byte object or a nested buffer, without its header. */
static int put_blob(opal_buffer_t *buffer, const void *data, size_t size, opal_data_type_t type)
{
    if (size > INT32_MAX) return BAD_VALUE;
    if (OPAL_BUFFER == type) {
        TRY(put(buffer, BARE, &size, 1, OPAL_SIZE));
    } else {
        TRY(put(buffer, BARE, &(int32_t){(int32_t)size}, 1, OPAL_INT32));
    }
    return put_raw(buffer, data, size);
}

static int put_blobs(opal_buffer_t *buffer, enum framing framing, const wire_bytes_t *blobs, size_t count,
                     opal_data_type_t type)
{
    TRY(put_header(buffer, framing, count, type));
    for (size_t i = 0; i < count; i++) TRY(put_blob(buffer, blobs[i].data, blobs[i].size, type));
    return OPAL_SUCCESS;
}

static int borrow_blob(opal_buffer_t *buffer, opal_buffer_t *inner, opal_data_type_t type)
{
    size_t size = 0;
    uint32_t short_size = 0;
    TRY(OPAL_BUFFER == type ? take_bare(buffer, &size, 1, OPAL_SIZE) : take_bare(buffer, &short_size, 1, OPAL_UINT32));
    return borrow(buffer, size + short_size, inner);
}

static int take_blobs(opal_buffer_t *buffer, enum framing framing, wire_bytes_t *blobs, size_t count, opal_data_type_t type)
{
    opal_buffer_t inner;
    TRY(take_header(buffer, framing, count, type));
    for (size_t i = 0; i < count; i++) {
        TRY(borrow_blob(buffer, &inner, type));
        TRY(take_tail(&inner, &blobs[i]));
    }
    return OPAL_SUCCESS;
}

static void start_inner(const opal_buffer_t *buffer, opal_buffer_t *inner)
{
    OBJ_CONSTRUCT(inner, opal_buffer_t);
    inner->type = buffer->type;
}

/* Packs the inner buffer, unless filling it has failed, and frees it. */
static int put_inner(opal_buffer_t *buffer, enum framing framing, opal_buffer_t *inner, opal_data_type_t type, int status)
{
    if (OPAL_SUCCESS == status) status = put_header(buffer, framing, 1, type);
    if (OPAL_SUCCESS == status) status = put_blob(buffer, inner->base_ptr, inner->bytes_used, type);
    OBJ_DESTRUCT(inner);
    return status;
}

static int take_inner(opal_buffer_t *buffer, enum framing framing, opal_buffer_t *inner, opal_data_type_t type)
{
    TRY(take_header(buffer, framing, 1, type));
    return borrow_blob(buffer, inner, type);
}

static int put_unknown(opal_buffer_t *buffer, const wire_unknown_t *unknown)
{
    if (unknown->bytes.size > 0 && unknown->mode != buffer->type) return OPAL_ERR_PACK_MISMATCH;
    return put_tail(buffer, &unknown->bytes);
}

static int take_unknown(opal_buffer_t *buffer, wire_unknown_t *unknown)
{
    unknown->mode = buffer->type;
    return take_tail(buffer, &unknown->bytes);
}
