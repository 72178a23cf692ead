"""Naming a value by its content."""

import hashlib


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
