"""Exporting an index to OpenSearch, so that searchers see all of it or none."""

import secrets
import time
from contextlib import suppress
from itertools import islice
from typing import Any

from opensearchpy import OpenSearch, OpenSearchException
from opensearchpy.helpers import streaming_bulk

from senseir.errors import StorageError
from senseir.integrations.export import records
from senseir.integrations.opensearch.connection import export_stamps, reason_for, reporting_failure_to
from senseir.integrations.opensearch.layout import Layout
from senseir.integrations.remote import require_replaceable, stamp_of
from senseir.search.encoding.encoder import Encoder

_BULK_DOCUMENTS, _BULK_BYTES = 500, 10 << 20
_PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further try
_TRANSIENT_FAULTS = (429, 502, 503, 504, "N/A", "TIMEOUT")  # the last two are the client's, for no answer


def _send(client: OpenSearch, actions: list[dict[str, Any]]) -> None:
    """Retry only the transient failures. That is safe, since each action names its id."""
    for pause in (*_PAUSES, None):
        answers = streaming_bulk(
            client, actions, _BULK_DOCUMENTS, _BULK_BYTES, raise_on_error=False, raise_on_exception=False
        )
        failed = [(one, item["index"]) for one, (ok, item) in zip(actions, answers, strict=True) if not ok]
        if not failed:
            return
        permanent = [pair for pair in failed if pair[1].get("status") not in _TRANSIENT_FAULTS]
        if permanent or pause is None:
            action, item = (permanent or failed)[0]
            raise StorageError(
                f"OpenSearch did not take {len(permanent or failed):,} of a batch's documents, such as "
                f"{action['_source']['id']!r}: {reason_for(item.get('exception') or item.get('error'))}. "
                "Nothing was published; mend that and export again."
            )
        actions = [action for action, _ in failed]
        time.sleep(pause)


def load(
    encoder: Encoder, client: OpenSearch, name: str, *, shards: int | None = None, overwrite: bool = False,
    progress: bool = False,
) -> int:  # fmt: skip
    """Fill a new index, and only when it is whole point the alias `name` to it. Return its size."""
    with reporting_failure_to("load the index"):
        earlier = export_stamps(client, name)
        stamps = [None] if name in earlier else earlier.values()  # an export's name is always an alias
        require_replaceable(stamps, overwrite, f"The OpenSearch index {name!r}")
        layout = Layout(stamp_of(encoder), (one.fields or {} for one in encoder.snapshot.documents()))
        target = f"{name}-{secrets.token_hex(4)}"
        client.indices.create(index=target, body=layout.index_body(shards))
        try:
            actions = (layout.action(target, record) for record in records(encoder, progress))
            expected = 0
            while batch := list(islice(actions, _BULK_DOCUMENTS)):
                _send(client, batch)
                expected += len(batch)
            client.indices.refresh(index=target)
            count = int(client.count(index=target)["count"])
            if count != expected:
                raise StorageError(f"OpenSearch holds {count:,} of {expected:,} documents. Export again.")
        except BaseException:
            with suppress(OpenSearchException):
                client.indices.delete(index=target)
            raise
        removals = [{"remove_index": {"index": index}} for index in earlier]
        client.indices.update_aliases(
            body={"actions": [{"add": {"index": target, "alias": name}}, *removals]}
        )
    return count
