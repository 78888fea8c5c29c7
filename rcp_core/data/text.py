"""A column of free text as features: weighted words, or the vectors of a text model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import BLANK, Column
from rcp_core.data.matrices import scale_rows

MOST_WORDS = 10_000
FEWEST_WORDS, SAMPLE = 10, 5000  # that a column must share among so many of its texts


def _counter(**choices: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer  # slow to import

    return CountVectorizer(strip_accents="unicode", dtype=np.float32, **choices)


def shares_words(column: Column) -> bool:
    """Whether most of its texts hold a word that others hold too, which ids and codes do not."""
    split = _counter().build_analyzer()
    texts = [{w for w in split(text) if w.isalpha()} for text in column.values[:SAMPLE]]
    words, counts = np.unique([word for text in texts for word in text], return_counts=True)
    shared = set(words[(counts > 1) & (counts < 0.9 * len(texts))].tolist())
    return len(shared) >= FEWEST_WORDS and sum(bool(one & shared) for one in texts) > len(texts) / 2


@dataclass(frozen=True)
class WordEncoder:
    """TF-IDF: a feature for each word, larger for a word that few rows hold. It reads no label."""

    words: tuple[str, ...]
    weights: tuple[float, ...]  # each word's inverse document frequency

    @classmethod
    def fit(cls, column: Column) -> "WordEncoder":
        """Choose the commonest words among those that at least two rows hold."""
        counter = _counter(binary=True)
        try:
            rows = column.counts @ counter.fit_transform(column.values)
        except ValueError:  # it has no word at all
            rows = np.zeros(0)
        kept = np.sort(np.argsort(-rows, kind="stable")[: min(MOST_WORDS, np.sum(rows > 1))])
        if not len(kept):
            raise RcpError(f"Column {column.name!r} cannot be text: no two rows share a word.")
        weights = 1 + np.log((1 + len(column.codes)) / (1 + rows[kept]))
        return cls(tuple(counter.get_feature_names_out()[kept]), tuple(weights.round(4).tolist()))

    def encode_column(self, column: Column) -> sparse.csr_array:
        """Return rows of unit length. Words that the fit never saw are left out."""
        counts = sparse.csr_array(_counter(vocabulary=self.words).transform([*column.values, ""]))
        counts.data = (1 + np.log(counts.data)) * np.array(self.weights, np.float32)[counts.indices]
        return scale_rows(counts, "l2")[column.codes]


def embedded(column: Column, model: str) -> Column:
    """Replace each text by its vector from the sentence-transformers model that the user named."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise RcpError("--text-model needs an extra: pip install 'rcp-explorer[text]'.") from error
    try:
        safely = {"trust_remote_code": False, "model_kwargs": {"use_safetensors": True}}
        encoder = SentenceTransformer(model, **safely)
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise RcpError(f"The text model {model!r} cannot be loaded: {reason}") from error
    vectors = encoder.encode([*column.values, ""], normalize_embeddings=True)
    vectors[BLANK] = 0
    return Column.of_matrix(column.name, vectors[column.codes])
