"""The text of each row, and its words in any script."""

import html
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeAlias

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .._utils import ColumnLike, as_column, exact_array, is_list, is_missing

WIDE = "\u2e80"  # from here on, a character takes the room of two
MAX_WORD = 64  # characters
# Scripts without spaces between words, each with the lengths that words tend to have.
UNSPACED = {
    "\u3400-\u9fff\uf900-\ufaff": (2, 3, 4),  # Chinese characters
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff": (4, 5, 6, 7),  # Thai and others
}
CHINESE = regex.compile(f"[{next(iter(UNSPACED))}]")
UNSPACED_RUN = regex.compile("(" + "|".join(f"[{own}]+" for own in UNSPACED) + ")")
PARTICLES = regex.compile(
    "[的了是在和与也就都而及或]"
)  # Chinese, and part of few words
# scikit-learn's list has these too, but each can be what a text is about.
CONTENT_WORDS = set(
    """amount bill bottom call cry describe detail empty fill find fire found front full
    go interest mill move name serious show side system thick thin top""".split()  # noqa: SIM905
)
STOP_WORDS = (ENGLISH_STOP_WORDS - CONTENT_WORDS) | set(
    """especially usually used having use using like just does did got typically really
    make makes let e.g i.e""".split()  # noqa: SIM905
)
# Stop words that change the meaning of a word: "top up", "not working".
VERB_PARTICLES = {"up", "down", "off", "out", "back"}
NOT = "not"
NEGATIONS = {NOT, "never", "cannot", "cant", "dont", "doesnt", "didnt", "wont", "isnt"}
# Those that can stand between a negation and its word: "has not yet been paid".
AUXILIARIES = {
    "be",
    "been",
    "being",
    "yet",
    "even",
    "ever",
    "able",
    "to",
    "seem",
    "get",
}
MARKUP = regex.compile(r"(?is)<(script|style)\b.*?</\1>|</?[a-z][^<>]*>|<!--.*?-->")
MARKDOWN_LINK = regex.compile(
    r"!?\[[^\[\]]*\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"]*\")?\)"
)
ADDRESS = regex.compile(r"(?i)https?://|www\.|\S@\w")
# From one of Unicode's word boundaries to the next, or any sign but a hyphen.
SEGMENT = regex.compile(r"(?w)\b\w.*?\b(?:(?:\+\+|#)(?!\w))?|[^-]")
CLITIC = regex.compile(r"'(?:s|d|m|ll|re|ve)$|^(?:[cdjlmnst]|qu|un|\w{1,2}ll)'")

Analyzer: TypeAlias = Callable[[str], Iterable[str]]
StopWords: TypeAlias = Iterable[str] | Analyzer | None


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if is_list(value):
        parts = [_as_text(part) for part in value]
        return ", ".join(sorted(parts) if isinstance(value, set) else parts)
    return "" if is_missing(value) else str(value)


def read_texts(texts: ColumnLike, name: str = "texts") -> list[str]:
    """Return one string for each row, empty where it is missing."""
    if isinstance(texts, str | bytes | Mapping | Set) or not hasattr(texts, "__len__"):
        raise TypeError(
            f"{name} must be a sequence with one text for each row, in their order; "
            f"got {type(texts).__name__}."
        )
    column = as_column(texts, name, allows_lists=isinstance(texts, list))
    return [_as_text(value) for value in exact_array(column).tolist()]


def is_raw_text(X: Any) -> bool:
    """Tell whether ``X`` is a sequence of strings, as a vectorizer takes."""
    if isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1:
        return isinstance(next(iter(X), None), str)
    return False


class _Punctuation(dict[int, int | None]):
    """A table for ``str.translate`` that drops spaces and punctuation."""

    def __missing__(self, code: int) -> int | None:
        category = unicodedata.category(chr(code))
        # People type a backtick, whose category is Sk, for an apostrophe.
        self[code] = None if category.startswith(("P", "Z", "C", "Sk")) else code
        return self[code]


def first_equal_texts(texts: Sequence[str]) -> list[int]:
    """Return the first text that each equals but for case, spaces and punctuation."""
    table = _Punctuation()
    firsts: dict[str, int] = {}
    keys = (unicodedata.normalize("NFKC", t).casefold().translate(table) for t in texts)
    return [firsts.setdefault(key, row) if key else row for row, key in enumerate(keys)]


def excerpt(text: str, width: int, n_lines: int) -> str:
    """Return the start of ``text`` in so many lines of ``width`` narrow characters."""
    start = text[: 4 * width * n_lines]
    words = "".join(c if c.isprintable() else " " for c in start).split()
    if max(start, default="") >= WIDE:
        width //= 2
    lines = textwrap.wrap(" ".join(words), width)
    if len(lines) > n_lines or len(start) < len(text):
        return "\n".join(lines[:n_lines]) + "…"
    return "\n".join(lines)


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower()).replace("\u2019", "'")


def _pieces(run: str) -> Iterator[str]:
    """Yield what may be the words of a run of text that has no spaces."""
    chinese, others = UNSPACED.values()
    lengths = chinese if CHINESE.match(run) else others
    for part in PARTICLES.split(run):
        if 0 < len(part) < lengths[0]:
            yield part
        for n in lengths:
            yield from (part[i : i + n] for i in range(len(part) - n + 1))


def _as_token(segment: str) -> str:
    """Return the word in a segment; nothing for a sign, a number or a lone letter."""
    if len(segment) == 1:  # a capital may be a name, as "R" and "C" are
        return segment if "A" < segment <= "Z" and segment != "I" else ""
    segment = _normal(segment)
    if segment.endswith("n't") or segment in NEGATIONS:
        return NOT
    word = CLITIC.sub("", segment)
    return word if 1 < len(word) <= MAX_WORD and any(map(str.isalpha, word)) else ""


@lru_cache(maxsize=2**16)
def _words_between_spaces(chunk: str) -> tuple[str, ...]:
    """Return its words, with an empty one wherever a phrase cannot run on."""
    words: list[str] = []
    if address := ADDRESS.search(chunk):
        if "@" in address[0] or not address.start():
            return ("",)
        return (*_words_between_spaces(chunk[: address.start()]), "")
    chunk = unicodedata.normalize("NFC", chunk).replace("\u2019", "'")
    for position, part in enumerate(UNSPACED_RUN.split(chunk)):
        if position % 2 == 0:
            words += map(_as_token, SEGMENT.findall(part))
        else:
            words += (word for piece in _pieces(part) for word in ("", piece, ""))
    return tuple(words)


def have_one_stem(a: str, b: str) -> bool:
    """Tell whether two words start so alike that they are likely forms of one."""
    if a[:3] != b[:3]:  # as for nearly all pairs, which this settles sooner
        return False
    n = min(max(min(len(a), len(b)) - 1, 3), 5)  # "city" and "cities" share three
    return a[:n] == b[:n]


class Tokenizer(NamedTuple):
    """How the terms of a text are found: by our rules, or a user's ``analyzer``."""

    analyzer: Analyzer | None = None
    stop_words: frozenset[str] = frozenset()  # lowercase

    def with_stop_words(self, given: StopWords) -> Self:
        """Return this tokenizer with more stop words, or with another analyzer."""
        if callable(given):
            return type(self)(given)
        more = frozenset(map(_normal, given or ()))
        return self._replace(stop_words=self.stop_words | more)

    def _own_terms(self, text: str, limit: int | None) -> Iterator[str]:
        """Yield the words outside markup and links, and the phrases that they make."""
        if "<" in text or "&" in text or "](" in text:
            text = MARKDOWN_LINK.sub(" . ", text[: limit and 20 * limit])
            text = html.unescape(MARKUP.sub(" . ", text))
        last, is_negated = "", False
        for chunk in text[:limit].split():
            for word in _words_between_spaces(chunk):
                if word and word.lower() in self.stop_words and word not in STOP_WORDS:
                    word = ""
                if word == NOT or (is_negated and word in AUXILIARIES):
                    last, is_negated = "", True
                    continue
                if not word or word in STOP_WORDS:
                    if last and word in VERB_PARTICLES:
                        yield f"{last} {word}"
                    word = ""
                elif is_negated and word.isalpha() and word.islower():
                    # Not the word alone, which says the opposite. "C#" is a name.
                    yield f"{NOT} {word}"
                    word = ""
                else:
                    yield word
                    if last and not have_one_stem(last, word):
                        yield f"{last} {word}"
                last, is_negated = word, False

    def terms(self, text: str, limit: int | None = None) -> set[str]:
        """Return the terms in the first ``limit`` characters of a text."""
        if self.analyzer is None:
            return set(self._own_terms(text, limit)) - self.stop_words
        words = self.analyzer(text[:limit])
        terms = set() if isinstance(words, str | None) else set(words)
        if isinstance(words, str | None) or not all(isinstance(t, str) for t in terms):
            raise TypeError(
                "A function given as stop_words must return the words of a text, as a "
                f"list of strings; got {words!r:.60}."
            )
        return {t for t in terms if t.strip() and _normal(t) not in self.stop_words}


def read_stop_words(given: StopWords) -> Sequence[str] | Analyzer | None:
    """Return ``stop_words`` in a form that can be read again, or raise."""
    if given is None or callable(given):
        return given
    if isinstance(given, str) and given == "english":  # which are always left out
        return ()
    is_collection = isinstance(given, Iterable) and not isinstance(given, str)
    words = tuple(given) if is_collection else ()
    if not (is_collection and all(isinstance(word, str) for word in words)):
        raise TypeError(
            "stop_words must be a list of words, or a function from a text to its "
            f"words; got {given!r:.60}."
        )
    return words
