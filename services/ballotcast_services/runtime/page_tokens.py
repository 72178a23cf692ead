"""Page sizes and tokens, for every List call."""

from typing import Protocol

from ballotcast.errors import InputError


class Paged(Protocol):
    page_size: int
    page_token: str


def page_of(request: Paged, default_size: int, max_size: int) -> tuple[int, int]:
    """The position that the token holds, 0 for the first page, and the size."""
    token = request.page_token or "0"
    if not (token.isascii() and token.isdigit() and len(token) < 16):
        raise InputError("page_token must come from the previous page", field="page_token")
    if request.page_size < 0:
        raise InputError("page_size cannot be negative", field="page_size")
    return int(token), min(request.page_size or default_size, max_size)
