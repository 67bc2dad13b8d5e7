"""Turns a request that a program sent, without a click or a key, into an action."""

from email import message_from_bytes, policy
from pathlib import PurePath
from urllib.parse import parse_qsl

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.samples import sample_for
from guisweep_workers.drivers.web.url_scope import url_path

_FORM, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def request_action(method: str, url: str, content_type: str, body: bytes) -> Action:
    """Return a `request`. A form's body becomes its fields, and a file becomes a sample's name."""
    target = f"{method} {url_path(url).partition('#')[0]}"
    media_type, text = content_type.partition(";")[0].lower(), body.decode(errors="replace")
    if media_type == _FORM:
        return Action(Kind.REQUEST, target, fields=tuple(parse_qsl(text, keep_blank_values=True)))
    if media_type == _MULTIPART:
        fields = _multipart_fields(content_type, body)
        return Action(Kind.REQUEST, target, fields=fields, content_type=_MULTIPART)
    return Action(Kind.REQUEST, target, text or None, content_type=content_type if body else "")


def nearest_sample(file_name: str) -> str:
    """Return the name of the shipped file that a script uploads in place of this one."""
    return sample_for(PurePath(file_name).suffix)


def _multipart_fields(content_type: str, body: bytes) -> tuple[tuple[str, str], ...]:
    header = f"Content-Type: {content_type}\r\n\r\n".encode(errors="replace")
    fields = []
    for part in message_from_bytes(header + body, policy=policy.HTTP).walk():
        name, data = (
            part.get_param("name", header="content-disposition"),
            part.get_payload(decode=True),
        )
        if isinstance(name, str) and isinstance(data, bytes):
            file = part.get_filename()
            fields.append((name, nearest_sample(file) if file else data.decode(errors="replace")))
    return tuple(fields)
