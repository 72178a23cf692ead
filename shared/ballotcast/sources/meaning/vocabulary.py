"""The labels by which a row is, or is not, what its kind of input holds. These words only ever reject a row."""

import re
from dataclasses import dataclass, replace

from ballotcast.election.cycles import Cycle
from ballotcast.sources.header import squash, words_of
from ballotcast.sources.meaning.labels import PLACE_WORDS, labels_in, word_set
from ballotcast.sources.populations import WHOLE_SAMPLE

PROSE_LENGTH = 60
_WHOLE = word_set("all total totals overall topline everyone final state")
_OF_RACES = word_set("ballot contest election elections race races seat special test horse data")


@dataclass(frozen=True)
class Qualifier:
    """One thing that a column can say about a row, such as its office."""

    fault: str
    """What is wrong with a row that is not wanted. It follows the heading and the cell."""
    unwanted: frozenset[str] = frozenset()
    """A label made only of these words, those in `beside` and places rejects its row, even among notes."""
    beside: frozenset[str] = frozenset()
    phrase: str = "(?!)"
    """So does a cell that matches this pattern."""
    headings: str = "(?!)"
    """Under a heading or a role that matches this pattern, a row is kept only if its cell is blank or wanted."""
    wanted: frozenset[str] = frozenset()
    wording: str = "(?!)"
    """A cell is wanted if it has only the wanted words, or if it matches this pattern."""

    def is_unwanted(self, text: str, is_note: bool = False) -> bool:
        """Say whether the text marks a row to leave out. Only the start of a note or a sentence counts."""
        if re.match("(?i)over.?samples? of", text):  # a remark on how the whole was drawn
            return False
        if re.fullmatch(self.phrase, text, re.I):
            return True
        labels = [label for label in labels_in(text) if label - PLACE_WORDS - _OF_RACES]
        allowed = self.unwanted | self.beside | PLACE_WORDS | _OF_RACES | {"state"}
        said = labels[:1] if is_note or len(text) > PROSE_LENGTH else labels
        return any(label <= allowed and label & self.unwanted for label in said)

    def is_wanted(self, text: str) -> bool:
        words = frozenset().union(*labels_in(text))
        bare = words <= self.wanted | _WHOLE and bool(words or not re.search(r"\d", text))
        return bare or squash(text) in WHOLE_SAMPLE or bool(re.search(self.wording, text[:400], re.I))


_PRESIDENT = word_set("president presidential presidency pres potus presidente")
_OFFICES = word_set(
    """
    senate sen senatorial governor gov gubernatorial governorship house congress congressional mayor mayoral
    attorney legislature legislative assembly referendum amendment proposition measure court vp vice midterm
    midterms senado
    """
)
_NO_OTHER_OFFICE = r"^(?!.*(senate|gubernatorial|congress|court|for governor|vice.presidential))"
OFFICE = Qualifier(
    "is not the presidency",
    unwanted=_OFFICES,
    beside=_PRESIDENT
    | word_set("class i ii iii generic g district cd lt lieutenant supreme representatives"),
    phrase=r"(?!me|ne)[a-z]{2}-\d\d?|generic( congressional)? ballot",
    headings=r"office ?(type|name|sought|title|id|code)?",
    wanted=_PRESIDENT | _OF_RACES | {"p"},
)
_PRIMARY = word_set("primary primaries caucus caucuses nomination runoff")
_PARTIES = word_set("d r dem dems rep reps gop democrat democrats democratic republican republicans party")
GENERAL_ELECTION = Qualifier(
    "is not the general election",
    unwanted=_PRIMARY,
    beside=_PRESIDENT | _OFFICES | _PARTIES | word_set("open closed"),
    headings=r"(election |race )?(stage|phase)|(election|race) ?type",
    wanted=_PRESIDENT | _OF_RACES | word_set("g gen ge november"),
)
PRIMARY = Qualifier("is not a primary", phrase="general( election)?")
_GROUPS = word_set(
    """
    men women male males female females white whites black blacks hispanic hispanics latino latinos asian nonwhite
    african college noncollege graduates urban suburban suburbs rural age ages aged young younger older seniors youth
    teens millennials boomers liberals conservatives moderates catholic catholics protestant protestants
    evangelical evangelicals jewish muslim veterans married unmarried parents union independents subsample subgroup
    crosstab crosstabs oversample
    """
)
GROUP = Qualifier(
    "is only part of the people: give the figure for all of them",
    unwanted=_GROUPS,
    beside=word_set(
        "non no not under over to plus years old educated degree american americans households gen"
    ),
    phrase=r"(18|25|30|35|45|50|55)\s?(-|\u2013|to)\s?(24|29|34|39|44|49|64)|(50|55|60|65)\+"
    r"|gen(eration)? ?z\b.*",
    headings=r"((voter|respondent|sample|demographic|age|sub|population) )?(groups?|demos?|demographics?|segments?"
    r"|subsets?|breakdowns?|cuts?|cohorts?|cross ?tabs?|x ?tabs?|sub ?(group|sample|population)s?)( name| label)?"
    r"|among|audience|banner|base|gender|sex|age|ethnicity|race ethnicity|education|religion|ideology|party id",
    wanted=word_set("both persons"),
)
SUBSAMPLE = replace(GROUP, fault="is a subsample", unwanted=_GROUPS | word_set("democrats republicans"))
"""The word "Republican" may mark a pollster's side, but "Republicans" are a part of the sample."""
PRIMARY_SUBSAMPLE = replace(GROUP, fault="is a subsample", wanted=_PARTIES | _PRIMARY)
_TOPICS = word_set(
    """
    economy economic inflation immigration border foreign trade tariffs crime health healthcare abortion covid
    coronavirus taxes prices cost favorability favourability favorable favourable fav direction track trust
    expectation expectations
    """
)
_OF_TOPICS = word_set("policy care rating ratings handling approval job right wrong living net")
_QUESTION = r"(question|issue|topic|subject|measure|asked)( text| wording| type| name| label)?|wording"
VOTING_INTENTION = Qualifier(
    "is not a question about whom people would vote for first",
    unwanted=_TOPICS | word_set("approval issue second"),
    beside=_OF_TOPICS | word_set("choice preference"),
    headings=_QUESTION,
    wanted=_PRESIDENT
    | _OF_RACES
    | _PRIMARY
    | word_set(
        """
        first st choice preference vote voting intention head to way two three four five multi full field with
        without leaners q matchup trial heat horserace nominee support
        """
    ),
    wording=_NO_OTHER_OFFICE + r"(?!.*(second|2nd|favou?rab|will win|never|not vote|did you|consider))"
    r".*(your? .*\b(vot|support|choose|choice|prefer|lean|like to see)|vote for|^presidential vote|candidates were"
    r"| vs?\.? |versus|h2h"
    r"|^(\d{4} )?(dem\w*|rep\w*|gop)( presidential)? (primary|caucus|nomin\w+)$)",
)
RACE = Qualifier(
    "names no matchup for the presidency: write it like Name (D) vs. Name (R)",
    wanted=VOTING_INTENTION.wanted - _PRIMARY | PLACE_WORDS,
)
NOT_A_POLL = Qualifier(
    "is not a poll",
    unwanted=word_set(
        "average averages avg aggregate result results actual exit forecast projection withdrawn"
    ),
    beside=word_set("final official certified rolling moving weighted site rcp"),
)
SOME_VOTES = Qualifier(
    "is not all of the votes",
    unwanted=word_set("absentee early mail provisional advance overseas"),
    beside=word_set("vote votes voting ballots person count result results"),
    headings=r"(vot(e|ing) |ballot )?(mode|method)|(vot(e|ing)|ballot) type|pollster|poll name",
)
NOT_MEASURED = Qualifier(
    "is not a whole, measured figure in its own units",
    unwanted=word_set(
        """
        forecast projection projected nowcast consensus scenario partial exit thousand thousands million millions
        """
    ),
    beside=word_set("persons vote votes count result results"),
)
NOT_A_LEVEL = Qualifier(
    "is another measure: give real, seasonally adjusted levels for the whole economy",
    unwanted=word_set("change growth yoy qoq mom nominal nsa unadjusted core forecast projection projected"),
    beside=word_set("percent pct rate from year ago over annual annualized quarterly monthly"),
    phrase=r".*(not seasonally|current (dollars|prices)|per capita).*",
)
SIGN = Qualifier(
    "gives the bias's direction apart: write the bias like R +1.5",
    headings=r"(bias )?(direction|towards?|favou?rs|side)|(bias|lean) party",
)
STRUCK_OUT = Qualifier(
    "marks the row as not to be used",
    unwanted=word_set(
        "retracted draft fake dummy superseded deleted excluded exclude ignore ignored invalid void unverified"
    ),
    phrase=r"(do not|don.t) (use|publish|count).*|test",
)


def job_approval(cycle: Cycle) -> Qualifier:
    """Return the qualifier that wants only the sitting president's overall approval."""
    president = frozenset(words_of(cycle.president))
    return Qualifier(
        f"is not the overall approval of the sitting president, {cycle.president}",
        unwanted=_TOPICS | _OFFICES,
        beside=president | _OF_TOPICS | word_set("supreme president"),
        headings=f"{_QUESTION}|office|person|official|figure|approval of|officeholder",
        wanted=president | _PRESIDENT | word_set("approval approve disapprove job performance rating q"),
        wording=rf"^(?!.*vice)(?=.*({'|'.join(president)}|the president)).*(job|is doing|as president|presidency)\W*$",
    )
