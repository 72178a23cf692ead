"""How a gRPC channel to Ballotcast is set up, by the client and between the services."""

import json
from typing import Any

from ballotcast.v1 import forecast_service_pb2, input_service_pb2, run_service_pb2, tracker_service_pb2

AUTHOR = "ballotcast-author"
"""The metadata that names who is acting."""
FROZEN = "ballotcast-frozen"
"""The metadata in which api tells ingest the cycles that are frozen for election night, with spaces between."""
MAX_MESSAGE_BYTES = 110 * 2**20

_PUBLIC_FILES = (forecast_service_pb2, input_service_pb2, run_service_pb2, tracker_service_pb2)


def channel_options(deadline_seconds: float) -> list[tuple[str, Any]]:
    """Put a deadline on every call but the public streams, and send pings that notice a dead server in those."""
    streams = [
        {"service": service.full_name, "method": method.name}
        for file in _PUBLIC_FILES
        for service in file.DESCRIPTOR.services_by_name.values()
        for method in service.methods
        if method.server_streaming
    ]
    config = {
        "loadBalancingConfig": [{"round_robin": {}}],
        "methodConfig": [{"name": [{}], "timeout": f"{deadline_seconds}s"}, {"name": streams}],
    }
    return [
        ("grpc.service_config", json.dumps(config)),
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
        ("grpc.initial_reconnect_backoff_ms", 200),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.dns_min_time_between_resolutions_ms", 1000),
        ("grpc.keepalive_time_ms", 20_000),
        ("grpc.keepalive_timeout_ms", 20_000),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.enable_http_proxy", 0),
    ]
