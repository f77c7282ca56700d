"""Connecting to an OpenSearch server, and turning its errors into messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from opensearchpy import OpenSearch, OpenSearchException, TransportError

from senseir.errors import StorageError, UsageError


def connect(
    url: str, *, user: str | None = None, password: str | None = None, ca_certs: str | None = None
) -> tuple[OpenSearch, str]:
    """Return a client and the index's name. No message repeats the address, since it may hold a password."""
    try:
        parts = urlsplit(url)
        prefix, _, name = parts.path.rstrip("/").rpartition("/")
        port, secure = parts.port, parts.scheme == "https"
        if not (parts.scheme in ("http", "https") and parts.hostname and name):
            raise ValueError
        if url.count("@") != parts.netloc.count("@"):  # a password with a bare "/" would pass for a path
            raise ValueError
    except ValueError:
        raise UsageError(
            "Give the OpenSearch index as https://HOST:PORT/NAME, and credentials in OPENSEARCH_USER and "
            "OPENSEARCH_PASSWORD."
        ) from None
    user, password = unquote(parts.username or "") or user, unquote(parts.password or "") or password
    if password and not secure and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise UsageError("Over http:// the password would cross the network in clear. Use https://.")
    host = {"host": parts.hostname, "port": port or (443 if secure else 9200), "url_prefix": prefix}
    credentials = (user, password or "") if user else None
    return OpenSearch([host], use_ssl=secure, ca_certs=ca_certs, http_auth=credentials, timeout=120), name


def reason_for(error: Any) -> str:
    if isinstance(error, TransportError):
        if error.status_code in (401, 403):
            return f"it refused this user ({error.status_code})"
        error = error.info.get("error", error.error) if isinstance(error.info, dict) else error.error
    if isinstance(error, dict):
        error = (error.get("root_cause") or [error.get("caused_by", error)])[0].get("reason")
    return str(error)[:300].rstrip(".")


@contextmanager
def reporting_failure_to(activity: str) -> Iterator[None]:
    try:
        yield
    except OpenSearchException as error:
        raise StorageError(
            f"OpenSearch could not {activity}: {reason_for(error)}. Check the address, the credentials and "
            "the server's log."
        ) from error


def export_stamps(client: OpenSearch, name: str) -> dict[str, Any]:
    """Return the indexes that a name or alias resolves to, each with its stamp if it is an export."""
    if not name or any(sign in name for sign in "*,:") or name[0] in "_-<":
        raise UsageError("Name one OpenSearch index, without wildcards.")
    found = client.indices.get_mapping(index=name, params={"ignore_unavailable": "true"})
    return {index: about["mappings"].get("_meta", {}).get("senseir") for index, about in found.items()}
