"""What a page tells a reader who has never seen such a map."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .._analysis import Classes, Study
from .._utils import format_count
from .scene import Scene

# By the name of a coloring.
MEANINGS = {
    "trustworthiness": "Are map neighbors near in the input? 1 is yes, 0.5 chance.",
    "continuity": "Are input neighbors near on the map? 1 is yes, 0.5 chance.",
    "recall": "The share of a row's nearest input neighbors that the map keeps.",
    "novelty": "How far a row is from the fitted ones. Above 1 it is unlike any.",
    "label agreement": "How far a row's input neighbors share its label, from 0 to 1.",
    "region": "A patch of the map. The gaps between regions need not be real.",
    "cluster": "A part that lies apart in the input too. Its shades may, as well.",
}
DRIFT_MEANINGS = {
    "set": "Which of the two sets a row is from.",
    "change": "Whether the row's region holds a larger or a smaller share of the new "
    'rows than of the old, beyond chance. "same" means that no change was found.',
    "new_share": "The share of new rows around a row. Gray is the share among all.",
}
SUGGESTED_MEANING = "The label that a row's input neighbors have most."
RANK_NOTE = "Colors go by rank, for the values are skewed."
# By how a part of a caption reads. A test holds these against ``captions.py``.
PLAIN_WORDS = {
    r"(?:the sets|as a set they) differ .*": "Rows that were split at random would "
    "hardly differ so much: p is how often they do.",
    r"no difference found .*": "Rows that were split at random differ as much: p is "
    "how often. A small change may still be there.",
    r"too few distinct rows to tell .*": "Do not take the sets as alike, or as unlike.",
    r"regions: .*": "So many patches of the map hold a clearly larger or smaller share "
    "of the new rows than of the old.",
    r"\S+ old and \S+ new rows?": "Both sets are on one map, whichever they are from.",
    r"\S+ repeated, .*": "A copy of a row is no further evidence.",
    r"\S+ (is a copy|are copies) of .*": "They were in the data that the map was made "
    "from, so they are no fair test of it.",
    r"input: label agreement .*": "How far the rows most like a row share its label, "
    "from 0 to 1. This compares from input to input.",
    r"(?:input: )?(\d+%) of neighbors as in the first": r"Of the 10 rows most like a "
    r"row, \1 are the same as in the first input.",
    r"input: the one .*": "The other inputs are compared with this one.",
    r"(?:local|map of it): .*": "Are dots that lie close truly alike in this map's own "
    "input? 1 is always, and 0.5 no better than chance.",
    r"global: .*": "Are far dots truly far apart? 1 is always, and 0 is chance.",
    r"trustworthiness ≈.*": "Are dots that lie close truly alike? 1 is always, and 0.5 "
    "no better than chance. ≈ marks an estimate from a sample of the rows.",
    r"trustworthiness .*": "Are dots that lie close truly alike? 1 is always, and 0.5 "
    "no better than chance.",
    r"≈?(\d+%) of (\S+) neighbors? kept": r"Of the \2 rows most like a row, on average "
    r"\1 are also among the \2 dots nearest to it. The map put the others farther off.",
    r"fit [\d.]+ m?s": "The time that it took to make the map.",
    r"scored by their neighbors .*": "An added row is compared only with the rows that "
    "the map was made from.",
    r"scored among \S+ random rows": "The data was too large to read: neighbors were "
    "sought within a sample. Among all rows, fewer would be kept.",
    r"scored by cosine.*": "Rows count as alike by the proportions of their numbers, "
    "whatever their size.",
    r"scored against .*": "Likeness was measured after that step of preparation.",
    r"scores are of .*": "The map has more dimensions than the two on show, so this "
    "picture may be less faithful than its scores.",
    r"\S+ empty rows?": "They hold nothing to compare, so their places mean nothing.",
    r"\S+ rows? without coordinates .*": "They have no dot, and are not listed.",
    r".* holds? \S+ of the variance": "The other columns have hardly any say in which "
    "rows lie close.",
    r"\S+ regions?": "The map is cut into so many patches, to name them. A border "
    "between two need not be a real gap.",
    r"1 cluster: .*": "Whatever islands you see, the data itself runs on between them.",
    r"\S+ clusters that lie apart .*": "So many groups are truly apart in the data. "
    "Any other gap that you see was made by the map.",
    r"\S+ clusters? .*up to (\S+) may.*": r"The first count is of groups that are "
    r"truly apart in the data. Other gaps could be chance: if all were real, there "
    r"would be \1.",
    r"(gaps not checked|too few rows to judge).*": "Do not take a gap as real.",
    r"(each gap|some gaps) .*": "Rows differ there in one column, maybe in no other.",
    r"\S+ of \S+ rows? (is|are) unlike any fitted row": "Added rows have an "
    "outline. A red ring marks one that is far from all that the map was made from, so "
    "its place means little.",
    r"novelty from approximate .*": "A quick search, which found that share of the "
    "most similar rows.",
}


class Explanation(NamedTuple):
    """Something that a reader sees, and what it means."""

    term: str
    meaning: str


def explain_dots(scenes: Sequence[Scene]) -> Explanation:
    """Say how many dots there are, and what a dot and nearness mean."""
    host = scenes[0]
    noun = "image" if host.images else "row" if host.texts is None else "text"
    count = format_count(sum(len(scene.drawn_rows()) for scene in scenes), noun)
    nearness = (
        f"Dots that lie close are meant to be {noun}s that are alike in the data, "
        'or "the input".'
    )
    if host.report is None:
        nearness += " That was not checked for this map."
    axes = "The axes have no units, and long distances may mislead."
    if host.axis_labels is not None:
        axes = "Across is {}, and up is {}.".format(*host.axis_labels)
    return Explanation(count, f"Each dot is one {noun}. {nearness} {axes}")


def explain_caption(lines: Sequence[str], prefix: str = "") -> list[Explanation]:
    """Return each part of a caption, and its meaning in plain words."""
    explanations = []
    for part in (part for line in lines for part in line.split(" · ")):
        meanings = (
            match.expand(words)
            for pattern, words in PLAIN_WORDS.items()
            if (match := re.fullmatch(pattern, part, re.DOTALL))
        )
        explanations.append(Explanation(prefix + part, next(meanings, "")))
    return explanations


def _our_names(study: Study, scene: Scene) -> str:
    if study.texts is not None:
        return (
            "Words that are far more common in that part of the map than elsewhere. "
            "They were found by counting, and not every text there has them. Zoom in "
            "for finer ones."
        )
    grounds = []
    if isinstance(scene.target, Classes):
        grounds.append("the label of most of its rows")
    if any(table.is_named for table in study.tables):
        grounds.append("the columns in which it differs most from the rest")
    if not grounds:
        return "The parts of the map are only numbered, from the largest."
    return f"Each part of the map is named by {', or else by '.join(grounds)}."


def name_source(study: Study, scene: Scene) -> str:
    """Say where the names of regions and clusters come from."""
    ours = _our_names(study, scene)
    if scene.options.region_names:
        return f"The author of this map gave names to regions. As for any other: {ours}"
    return ours
