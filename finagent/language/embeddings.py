"""Embedders: MiniLM on this machine, or a model served by Ollama or OpenAI."""

import re
import threading
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from finagent.errors import FinagentError, ModelError
from finagent.settings import Settings

Vectors = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
MAX_TOKENS = 256
HUB_TIMEOUT = 5
SERVER_TIMEOUT = 60
WITHOUT = 'set embeddings = "none" under [selection] in config.toml'

_loading = threading.Lock()


class LocalEmbeddings(Embeddings):
    """all-MiniLM-L6-v2 through ONNX, mean-pooled. The model is fetched and loaded on first use."""

    model = f"{REPOSITORY}/{FILES[1]}"

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        # Quantisation takes its scale from the whole batch, so a batched text's vector would depend on its neighbours.
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        vector: list[float] = _embed_locally(text[: MAX_TOKENS * 16]).tolist()
        return vector

    def knows(self, word: str) -> bool:
        """Whether the word is among the model's 20,000 whole words, which serve as a dictionary of English."""
        with _loading:
            tokenizer, _ = _load()
        # It has "lend" and "finance", but not "lenders" or "refinance".
        affixes = (r"s$", r"ers?$", r"^(?:re|un|pre|non|over|under)(?=.{5})")
        roots = {word, *(root for affix in affixes if len(root := re.sub(affix, "", word)) > 3)}
        # A whole word is three tokens with the start and end marks.
        return any(len(tokenizer.encode(root).ids) == 3 for root in roots)


def unit(vectors: Any) -> Vectors:
    """A vector, or each row of a matrix, at length one. Zero stays zero."""
    array = np.asarray(vectors, dtype=np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", array, array))
    scaled: Vectors = array / np.maximum(lengths, np.float32(1e-12))[..., None]
    return scaled


def embed_questions(embeddings: Embeddings, questions: list[str]) -> list[list[float]]:
    """In one request where the client is known to embed a question just as it does a document."""
    if type(embeddings).__name__ in ("OllamaEmbeddings", "OpenAIEmbeddings"):
        return embeddings.embed_documents(questions)
    return [embeddings.embed_query(question) for question in questions]


def cosines(matrix: Vectors, vector: Vectors) -> Vectors:
    """Not `@`, whose threads spin and take several times as long while a local model has a core."""
    products: Vectors = np.einsum("ij,j->i", matrix, vector)
    return products


def ensure_model() -> Path:
    """The local model's folder in the Hugging Face cache. It is downloaded, with a progress bar, only if absent."""
    if folder := _stored_model():
        return folder

    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # A download retries for minutes when there is no network; this fails within seconds.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, FILES[0]), timeout=HUB_TIMEOUT)
        paths = [hf_hub_download(REPOSITORY, name) for name in FILES]
    except Exception as error:
        raise ModelError(
            f"The embedding model {REPOSITORY} (23 MB) could not be downloaded ({type(error).__name__}). "
            f"Check the connection and that {constants.HF_HUB_CACHE} is writable, or {WITHOUT}."
        ) from None
    return Path(paths[0]).parent


def _stored_model() -> Path | None:
    from huggingface_hub import constants

    # The cache's documented layout is read directly, as importing the hub's client takes half a second.
    stored = Path(constants.HF_HUB_CACHE) / f"models--{REPOSITORY.replace('/', '--')}"
    with suppress(OSError, ValueError):
        folder = stored / "snapshots" / (stored / "refs" / "main").read_text(encoding="utf-8").strip()
        if all((folder / name).is_file() for name in FILES):
            return folder
    return None


def load_ahead(settings: Settings) -> None:
    """Start loading the local model if it is on the disk. That is native code, which runs beside Python's imports."""

    def load() -> None:
        # A failure is reported when the model is first used.
        with suppress(Exception), _loading:
            _load()

    if settings.selection.embeddings == "local" and _stored_model():
        threading.Thread(target=load).start()


def build_embeddings(settings: Settings) -> Embeddings | None:
    """The embedder that the settings name, or None for `none`. Nothing is loaded or contacted yet."""
    kind, _, model = settings.selection.embeddings.partition(":")
    if kind == "none":
        return None
    if kind == "local":
        return LocalEmbeddings()
    if kind == "ollama":
        from langchain_ollama import OllamaEmbeddings

        return OllamaEmbeddings(model=model, base_url=settings.ollama_host, client_kwargs={"timeout": SERVER_TIMEOUT})
    if not settings.openai_api_key and not settings.openai_base_url:
        raise ModelError(f"The embedder openai:{model} needs a key. Set OPENAI_API_KEY, or {WITHOUT}.")
    from langchain_openai import OpenAIEmbeddings
    from pydantic import SecretStr

    return OpenAIEmbeddings(
        model=model,
        openai_api_key=settings.openai_api_key or SecretStr("none"),
        openai_api_base=settings.openai_base_url,
        request_timeout=SERVER_TIMEOUT,
        max_retries=1,
        # The length check downloads a tokenizer and sends token numbers, which compatible servers refuse.
        check_embedding_ctx_length=False,
    )


def check(settings: Settings) -> str:
    """Embed one text and describe the embedder. Raises ModelError with the remedy."""
    try:
        embeddings = build_embeddings(settings)
        if embeddings is None:
            return "none: tools are ranked by words"
        size = len(embeddings.embed_query("share price"))
    except Exception as error:
        raise ModelError(explain_failure(error, settings)) from None
    name = f"local: {REPOSITORY}" if isinstance(embeddings, LocalEmbeddings) else settings.selection.embeddings
    return f"{name}, {size} dimensions"


def explain_failure(error: Exception, settings: Settings, name: str | None = None) -> str:
    """The cause and the next step. `name` is for an embedder that did not come from the settings."""
    if isinstance(error, FinagentError):
        return str(error)
    status = getattr(error, "status_code", None)
    # A server's own words are left out: they can quote the key or the question.
    cause = f"HTTP {status}" if isinstance(status, int) and status > 0 else type(error).__name__
    if name:
        return f"The embedder {name} failed ({cause}). Check that it can embed a text."
    kind, _, model = settings.selection.embeddings.partition(":")
    if kind == "ollama":
        remedy = f"Run `ollama pull {model}`" if status == 404 else "Check that Ollama runs and that the model embeds"
    elif kind == "openai":
        remedy = "Check OPENAI_API_KEY" if status in (401, 403) else "Check the model's name, the server and your quota"
    else:
        remedy = "It needs tokenizers 1.0 or newer and onnxruntime, which not every Python can have. Install them"
    return f"The embedder {settings.selection.embeddings} failed ({cause}). {remedy}, or {WITHOUT}."


@lru_cache(maxsize=4096)
def _embed_locally(text: str) -> Vectors:
    with _loading:
        tokenizer, session = _load()
    # An undecodable command line gives lone surrogates, which the tokenizer refuses.
    ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return unit(session.run(None, inputs)[0][0].mean(axis=0))


@cache
def _load() -> tuple[Any, Any]:
    folder = ensure_model()
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    # One short text at a time gains nothing from threads, which would spin beside a local language model.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        tokenizer = Tokenizer.from_file(str(folder / FILES[0]))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        session = onnxruntime.InferenceSession(str(folder / FILES[1]), options, providers=["CPUExecutionProvider"])
    except Exception:
        raise ModelError(
            f"The embedding model is damaged. Delete {folder.parent.parent}, and it will be downloaded again."
        ) from None
    return tokenizer.compile(), session
