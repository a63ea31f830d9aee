import schemathesis


@schemathesis.serializer("message/rfc822")
def as_mail(context, value):
    content = getattr(value, "data", value)
    return content if isinstance(content, bytes) else str(content).encode(errors="replace")
