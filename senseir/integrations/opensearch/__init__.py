"""OpenSearch as the server of an index: the vectors are rank features, and a query sums them linearly.

A score needs no statistics from the server, so it is the same on any number of shards.
"""

from senseir.extras import requires_extra
from senseir.integrations.remote import Found

with requires_extra("opensearch"):
    import opensearchpy  # noqa: F401

from senseir.integrations.opensearch.connection import connect
from senseir.integrations.opensearch.loading import load
from senseir.integrations.opensearch.searching import OpenSearchSearcher

__all__ = ["Found", "OpenSearchSearcher", "connect", "load"]
