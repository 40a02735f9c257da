"""The dictionary form of an English verb or noun, from TextBlob's word list, which needs no download."""

import re
from functools import lru_cache

from svlta.generation.common.files import data_file

_IRREGULAR_VERBS = {form: verb for verb, forms in data_file(__file__, "irregular_verbs").items() for form in forms}
# A stem that has lost an "e": one short syllable, as in "tap-ing", or an end that no word has, as in "sneez-ing".
_LACKS_AN_E = re.compile(r"^[^aeiou]*[aeiou][^aeiouwxy]$|(?:[cuv]|[^z]z|[^aeioulrw]l)$")


@lru_cache(maxsize=50_000)
def verb_lemma(word: str) -> str:
    from textblob.en import lexicon

    if word in _IRREGULAR_VERBS:
        return _IRREGULAR_VERBS[word]
    if lexicon.get(word) == "VB" or word.endswith("ss"):
        return word
    stems = _stems(word)
    # The list gives each word only its commonest tag, so "drink" is a noun there.
    verbs = [stem for stem in stems if lexicon.get(stem) in ("VB", "VBP")]
    words = [stem for stem in stems if stem in lexicon]
    return (verbs or words or stems or [word])[0]


@lru_cache(maxsize=50_000)
def noun_lemma(word: str) -> str:
    from textblob.en import lexicon
    from textblob.en.inflect import singularize

    if lexicon.get(word, "NNS") != "NNS" or word.endswith("ss"):
        return word
    # Its rules sometimes cut too much, so a guess must be a word.
    guesses = [singularize(word), word.removesuffix("s")]
    return next((guess for guess in guesses if guess in lexicon), word.removesuffix("s"))


def _stems(word: str) -> list[str]:
    """What the word may be a regular form of, the likeliest first."""
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return [word[:-3] + "y"]
    if word.endswith("s"):
        return [word[:-1], word[:-2]] if word.endswith("es") else [word[:-1]]
    stem = re.sub(r"(?:ing|ed)$", "", word)
    if stem == word or not re.search("[aeiouy]", stem):
        return []
    if _LACKS_AN_E.search(stem):
        return [stem + "e"]
    if stem.endswith(2 * stem[-1]):  # as in "fill-ing", or "sitt-ing"
        return [stem, stem[:-1]]
    return [stem, stem + "e"]
