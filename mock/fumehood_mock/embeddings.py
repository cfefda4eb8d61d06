"""Embeddings in which texts that share words lie near each other."""

import base64
import math
import re
import struct
import zlib
from collections import Counter

from fumehood_mock.wire import Json, Refusal, count_tokens

DIMENSIONS = 256
MOST_DIMENSIONS = 4096


def embeddings(request: Json) -> Json:
    given = request["input"]
    one = isinstance(given, str) or isinstance(given[0], int)  # a list of token numbers is one text
    texts = [str(text) for text in ([given] if one else given)]
    dimensions = request.get("dimensions") or DIMENSIONS
    if not 0 < dimensions <= MOST_DIMENSIONS:
        raise Refusal(400, f"dimensions must be from 1 to {MOST_DIMENSIONS}.")
    vectors = [_vector(text, dimensions) for text in texts]
    packed = request.get("encoding_format") == "base64"
    tokens = sum(map(count_tokens, texts))
    return {
        "object": "list",
        "model": request.get("model", "mock-embed"),
        "data": [
            {"object": "embedding", "index": index, "embedding": _base64(vector) if packed else vector}
            for index, vector in enumerate(vectors)
        ],
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }


def _vector(text: str, dimensions: int) -> list[float]:
    vector = [0.0] * dimensions
    for word, count in Counter(re.findall(r"\w+", text.casefold()) or [""]).items():
        vector[zlib.crc32(word.encode()) % dimensions] += 1 + math.log(count)
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _base64(vector: list[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
