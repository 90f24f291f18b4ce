"""Where the server listens, who may use it, and its limits. docs/web.md states them."""

import ipaddress
import re
from dataclasses import dataclass, field
from pathlib import Path

from ontology.errors import KnowledgeBaseError

MEBIBYTE = 1 << 20
MINIMUM_TOKEN_LENGTH = 16
# Starlette's limit for one multipart request.
MAX_FILE_COUNT = 1000


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`host` is the address to bind. `allowed_hosts` are further names that the Host header may have."""

    host: str = "127.0.0.1"
    allowed_hosts: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)
    model: Path | None = None
    max_upload_bytes: int = 256 * MEBIBYTE
    max_request_bytes: int = 20 * MEBIBYTE
    max_draft_characters: int = 100_000

    def __post_init__(self) -> None:
        if self.token is None and requires_token(self.host, self.allowed_hosts):
            raise KnowledgeBaseError(f"{self.host}: a server that other machines can reach needs a token.")
        if self.token is not None and not re.fullmatch(f"[!-~]{{{MINIMUM_TOKEN_LENGTH},}}", self.token):
            raise KnowledgeBaseError(
                f"KB_TOKEN: a token needs at least {MINIMUM_TOKEN_LENGTH} ASCII characters and no space. "
                "Set a longer one, or unset it."
            )


def requires_token(host: str, allowed_hosts: tuple[str, ...]) -> bool:
    """A name in `allowed_hosts` that is not loopback means a proxy, which exposes the server as well."""
    return not all(map(is_loopback, (host, *allowed_hosts)))
