"""The addresses that users give for their own servers."""

import socket
from urllib.parse import urlsplit

from svlta.generation.common.errors import SVLTAError

_SECONDS = 5


def reachable(address: str, scheme: str, what: str) -> tuple[str, int]:
    """The IP address and port that HOST:PORT reaches. Clients retry for minutes, so a dead address is caught here."""
    try:
        parts = urlsplit(f"//{address.removeprefix(f'{scheme}://').rstrip('/')}")
        if not (parts.hostname and parts.port) or parts.path or parts.username:
            raise ValueError
    except ValueError:
        raise SVLTAError(f"Give the address of a running {what} as HOST:PORT or {scheme}://HOST:PORT.") from None
    try:
        with socket.create_connection((parts.hostname, parts.port), _SECONDS) as connection:
            return connection.getpeername()[:2]
    except (OSError, UnicodeError) as error:
        raise SVLTAError(f"There is no {what} at {address} ({error}). Start it, or check the address.") from None
