"""A blind guess from a query's words. "The last time" and "while" say much about when, and no label holds them."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

_MAX_WORDS = 1000  # the commonest
_RIDGE = 100.0  # a word counts for half once it has been seen in so many rows


def words_of(query: str) -> list[str]:
    return re.findall(r"\w+", query.lower())


class WordWeights:
    """A ridge regression from the words of a query to the IoU of each guess that could be made."""

    def __init__(
        self,
        fitted: pa.ChunkedArray,
        asked: pa.ChunkedArray,
        guesses: int,
        terms: Callable[[str], list[str]] = words_of,
    ) -> None:
        """From the queries that it is fitted on, and those that it is asked about. `terms` splits one into words."""
        fitted_words, asked_words = _words(fitted, terms), _words(asked, terms)
        counts = Counter(word for words in fitted_words for word in words)
        vocabulary = sorted(counts, key=lambda word: (-counts[word], word))[:_MAX_WORDS]
        self._fitted, self._asked = _marks(fitted_words, vocabulary), _marks(asked_words, vocabulary)
        self._sums = np.zeros((self._fitted.shape[1], guesses))

    def add(self, part: slice, ious: np.ndarray) -> None:
        self._sums += self._fitted[part].T @ ious

    def best(self) -> np.ndarray:
        """The index of the best guess, for each row that is asked about."""
        return self.expected().argmax(axis=1)

    def expected(self) -> np.ndarray:
        """[rows that are asked about, guesses]."""
        products = (self._fitted.T @ self._fitted).toarray()
        # The first weight is what all queries share, and is not held back.
        penalties = np.diag([0, *[_RIDGE] * (len(products) - 1)])
        weights = np.linalg.solve(products + penalties, self._sums)
        # Rounded, so that the order of the rows cannot break a tie.
        return (self._asked @ weights).round(6)


def _words(queries: pa.ChunkedArray, terms: Callable[[str], list[str]]) -> list[set[str]]:
    return [set(terms(str(query))) for query in queries.to_pylist()]


def _marks(queries: list[set[str]], vocabulary: list[str]) -> csr_array:
    """[queries, 1 + words]: a 1 in the first column, and in that of each word that the query has."""
    column_of = {word: index for index, word in enumerate(vocabulary, start=1)}
    columns = [[0, *sorted(column_of[word] for word in words if word in column_of)] for words in queries]
    starts = np.cumsum([0, *map(len, columns)])
    return csr_array((np.ones(starts[-1]), np.concatenate(columns), starts), shape=(len(queries), 1 + len(vocabulary)))
