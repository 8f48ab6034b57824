"""What is derived from a deployment's secret."""

from hashlib import blake2b
from typing import NamedTuple


class HashingKey(NamedTuple):
    for_texts: bytes
    """Keys the hashes of authors, texts and words."""
    id_seed: int
    fingerprint: str
    """Is stored with the counts, so that another key is noticed. It gives neither of the others away."""

    @classmethod
    def of(cls, secret: bytes) -> "HashingKey":
        key = blake2b(secret, digest_size=32).digest()
        derived = blake2b(b"ids", key=key, digest_size=16).digest()
        return cls(key, int.from_bytes(derived[:8]), derived[8:].hex())
