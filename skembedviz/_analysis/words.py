"""Cutting a text into words, in any script."""

import html
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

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
EMPTY_WORDS = (STOP_WORDS - VERB_PARTICLES - {NOT}) | {""}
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


def normal_form(text: str) -> str:
    """Return a text in lowercase, with one spelling of each accent and apostrophe."""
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
    segment = normal_form(segment)
    if segment.endswith("n't") or segment in NEGATIONS:
        return NOT
    word = CLITIC.sub("", segment)
    return word if 1 < len(word) <= MAX_WORD and any(map(str.isalpha, word)) else ""


@lru_cache(maxsize=2**16)
def words_between_spaces(chunk: str) -> tuple[str, ...]:
    """Return its words, with an empty one wherever a phrase cannot run on."""
    if chunk.isascii() and chunk.isalpha():  # as most are, which this settles sooner
        return (_as_token(chunk),)
    words: list[str] = []
    if address := ADDRESS.search(chunk):
        if "@" in address[0] or not address.start():
            return ("",)
        return (*words_between_spaces(chunk[: address.start()]), "")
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


def chunks_of(text: str, limit: int | None = None) -> list[str]:
    """Return what lies between spaces, outside markup, in so many characters."""
    if "<" in text or "&" in text or "](" in text:
        text = MARKDOWN_LINK.sub(" . ", text[: limit and 20 * limit])
        text = html.unescape(MARKUP.sub(" . ", text))
    return text[:limit].split()


def content_words(text: str) -> set[str]:
    """Return the words of a text, but for the stop words that change no meaning."""
    words = {word for chunk in chunks_of(text) for word in words_between_spaces(chunk)}
    return words - EMPTY_WORDS
