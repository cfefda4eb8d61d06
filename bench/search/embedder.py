"""An OpenAI-compatible endpoint for embeddings. It prints its port, and needs nothing of fumehood.

With `minilm` it runs all-MiniLM-L6-v2. Otherwise a text gets a random vector of as many dimensions.
"""

import base64
import importlib
import json
import sys
import zlib
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REQUIREMENTS = ("huggingface_hub==2.9.0", "onnxruntime==1.32.0", "tokenizers==1.0.1")
DIMENSIONS, TOKENS = 384, 256

Embed = Callable[[str], np.ndarray]


def random_vector(text: str) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(text.encode())).standard_normal(DIMENSIONS, np.float32)


def load_minilm() -> Embed:
    hub, onnx, tokenizers = (importlib.import_module(each.partition("==")[0]) for each in REQUIREMENTS)
    tokenizer = tokenizers.Tokenizer.from_file(hub.hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(TOKENS)
    encode = tokenizer.compile().encode
    options = onnx.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnx.InferenceSession(hub.hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)

    def embed(text: str) -> np.ndarray:
        ids = np.array([encode(text).ids])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: np.ndarray = model.run(None, given)[0][0].mean(axis=0)
        return mean

    return embed


def serve(embed: Embed) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            is_packed = request.get("encoding_format") == "base64"
            data = [
                {
                    "object": "embedding",
                    "index": index,
                    "embedding": base64.b64encode(vector.tobytes()).decode()
                    if is_packed
                    else vector.tolist(),
                }
                for index, vector in enumerate(map(embed, request["input"]))
            ]
            usage = dict.fromkeys(("prompt_tokens", "total_tokens"), sum(map(len, request["input"])) // 4)
            reply = {"object": "list", "model": request["model"], "data": data, "usage": usage}
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(load_minilm() if sys.argv[1] == "minilm" else random_vector)
