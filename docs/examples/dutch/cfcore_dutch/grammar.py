"""A small Dutch grammar, written with cfcore's public names only."""

from collections.abc import Sequence

from cfcore import Edit, Grammar, Keyword, Match, Mention, Passage, Unsure

#: The nouns that change their gender in a swap, and whether each is neuter.
IS_NEUTER = {"jongen": False, "meisje": True}
#: Each determiner before a noun of common gender, and before a neuter one.
DETERMINERS = [("de", "het"), ("deze", "dit"), ("die", "dat"), ("onze", "ons"), ("een", "een"), ("geen", "geen")]
#: Each adjective with its -e, and without it.
ADJECTIVES = [("aardige", "aardig"), ("slimme", "slim"), ("lieve", "lief"), ("nieuwe", "nieuw"), ("goede", "goed")]


class Dutch(Grammar):
    """Make a determiner and an adjective agree with a swapped noun: "een slimme jongen" becomes "een slim meisje"."""

    def read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        passage = match.passage
        if passage[match.last] not in IS_NEUTER:
            return super().read(match, earlier)
        if passage[match.last + 1 + (match.after == ",")] in ("die", "dat"):
            raise Unsure("a relative pronoun may have to agree")
        if match.first < match.last:  # The keyword has its own article.
            return super().read(match, earlier)
        has_adjective = pair_of(match.before, ADJECTIVES) is not None
        if not pair_of(passage[match.first - 1 - has_adjective], DETERMINERS):
            raise Unsure("the words before a noun are not known")
        return Noun(match, match.forms)


class Noun(Mention):
    """A noun after a known determiner, with at most one known adjective between them."""

    def rewrite(self, target: Keyword) -> list[Edit]:
        if target.text not in IS_NEUTER:
            raise Unsure("the gender of a noun is not known")
        passage, neuter = self.match.passage, IS_NEUTER[target.text]
        edits, at = super().rewrite(target), self.match.first - 1
        if adjective := pair_of(passage[at], ADJECTIVES):
            # An adjective drops its -e only before an indefinite neuter noun.
            edits.append(replace(passage, at, adjective[neuter and passage[at - 1] in ("een", "geen")]))
            at -= 1
        if determiner := pair_of(passage[at], DETERMINERS):
            edits.append(replace(passage, at, determiner[neuter]))
        return edits


def pair_of(word: str, pairs: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
    return next((pair for pair in pairs if word in pair), None)


def replace(passage: Passage, at: int, word: str) -> Edit:
    """Put a word in the place of a token, in that token's letter case."""
    old = passage.written(at)
    return Edit(*passage.spans[at], word.upper() if old.isupper() else word.title() if old.istitle() else word)
