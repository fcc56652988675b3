"""Where a chat step sends its texts, and the key that may go along."""

from __future__ import annotations

import ipaddress
import os
import re
from dataclasses import dataclass

from aaf_desktop.basics.errors import AafError

OPENAI_ADDRESS = "https://api.openai.com/v1"
OPENAI_KEY = "OPENAI_API_KEY"

_ADDRESS = re.compile(
    r"https?://(?P<server>(?P<host>[\w.-]+|\[[\da-f:.]+\])(:(?P<port>\d{1,5}))?)(/[\w.~%/:@+=-]*)?",
    re.ASCII | re.IGNORECASE,
)
_OPENAI = re.compile(r"https://([a-z]+\.)?api\.openai\.com(:443)?(/.*)?", re.IGNORECASE)
_OPENAI_VARIABLES = (OPENAI_KEY, "OPENAI_ADMIN_KEY")
_PLAINLY_A_NAME = re.compile(r"[A-Z]{1,16}(_[A-Z\d]{1,16})*")
_PIECE = 8  # characters of a key; a shorter key is a stand-in such as "none", and no secret
_HIDDEN = "[key]"


@dataclass(frozen=True)
class Endpoint:
    """It holds the name of the key's variable, and never the key.

    No message repeats a faulty address or an odd name, since people paste keys into both.
    """

    address: str
    key_variable: str | None = None

    def __post_init__(self) -> None:
        parts = _ADDRESS.fullmatch(self.address)
        if not parts and re.search("[@?#]", self.address):
            remedy = "Put the key into an environment variable, and name that variable."
            raise AafError("the address cannot hold a key, a password or a query", remedy=remedy)
        if not parts or int(parts["port"] or 0) > 65535:
            raise AafError("the address must look like http://127.0.0.1:8080/v1")
        if (self.key_variable or "").upper() in _OPENAI_VARIABLES and not self.is_openai:
            raise AafError(
                f"{self.key_variable} goes only to OpenAI, and not to {self.server}",
                remedy="Put this server's key into a variable of its own.",
            )

    @classmethod
    def of(cls, address: str | None, key_variable: str | None) -> Endpoint:
        """Without an address it is OpenAI's, unless the environment says that another is meant."""
        if address is None:
            if os.environ.get("OPENAI_BASE_URL", "").rstrip("/") not in ("", OPENAI_ADDRESS):
                raise AafError(
                    "the step has no address, and OPENAI_BASE_URL is not used in its place",
                    remedy=f"Give the address. OpenAI's is {OPENAI_ADDRESS}.",
                )
            address = OPENAI_ADDRESS
        address = address.strip().rstrip("/").removesuffix("/chat/completions")
        return cls(address, key_variable or (OPENAI_KEY if _OPENAI.fullmatch(address) else None))

    def _part(self, name: str) -> str:
        parts = _ADDRESS.fullmatch(self.address)
        assert parts
        return parts[name].lower()

    @property
    def server(self) -> str:
        """Host and port, for messages."""
        return self._part("server")

    @property
    def is_openai(self) -> bool:
        return bool(_OPENAI.fullmatch(self.address))

    @property
    def is_local(self) -> bool:
        host = self._part("host").strip("[]")
        try:
            place = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return place.is_loopback or place.is_unspecified

    def described(self) -> str:
        """As in "The texts will be sent to …"."""
        where = self.server
        if self.is_local:
            where += ", on this computer"
        elif self.address.lower().startswith("http:"):
            where += ", unencrypted"
        return f"{where}, with the key in {self._variable}" if self.key_variable else where

    @property
    def _variable(self) -> str:
        name = self.key_variable or ""
        is_name = name in os.environ or _PLAINLY_A_NAME.fullmatch(name)
        return name if is_name else "the named variable"

    def key(self) -> str | None:
        if not self.key_variable:
            return None
        key = os.environ.get(self.key_variable, "").strip()
        if not key:
            remedy = "Set it in the environment. A step takes a variable's name, and never a key."
            raise AafError(f"there is no key in {self._variable}", remedy=remedy)
        if not re.fullmatch("[!-~]+", key):
            raise AafError(f"the key in {self._variable} has spaces or characters beyond ASCII")
        if len(key) >= _PIECE and key in self.address:
            raise AafError("the address cannot hold the key")
        return key

    def without_key(self, reply: str) -> str:
        key = self.key() or ""
        return reply.replace(key, _HIDDEN) if len(key) >= _PIECE else reply

    def without_traces(self, error: str) -> str:
        """A server's error may also quote a part of the key, or the key with its middle masked."""
        if not (key := self.key()):
            return error
        pieces = [key[start : start + _PIECE] for start in range(max(len(key) - _PIECE, 0) + 1)]
        traces = re.compile("|".join(map(re.escape, [*pieces, "***"])))
        return " ".join(_HIDDEN if traces.search(word) else word for word in error.split())
