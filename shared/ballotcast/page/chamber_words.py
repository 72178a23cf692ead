"""What a page says of a chamber in place of what it says of the presidency.

Code and templates use the presidency's messages. `Words.of` puts these in their place on a chamber's pages.
"""

from ballotcast.election.offices import Office
from ballotcast.page.catalogues import N_, NN_

CHAMBER_NAMES = {Office.SENATE: N_("the Senate"), Office.HOUSE: N_("the House")}
"""What goes in `{chamber}`, by office."""

CHAMBER_MESSAGES: dict[str, str | tuple[str, str]] = {
    # Parties, in place of nominees, and control, in place of the presidency.
    "the Democrat": N_("the Democratic Party"),
    "the Republican": N_("the Republican Party"),
    "{year} presidential forecast": N_("{year} forecast for {chamber}"),
    "{name} is very likely to win the electoral college": N_("{name} is very likely to control {chamber}"),
    "{name} is likely to win the electoral college": N_("{name} is likely to control {chamber}"),
    "{name} has the edge in the electoral college": N_("{name} has the edge in the race for {chamber}"),
    "{name} would win the electoral college": N_("{name} would control {chamber}"),
    "{name} has won the electoral college": N_("{name} has won control of {chamber}"),
    "{name} wins the election": N_("{name} controls {chamber}"),
    "The race for the White House could go either way": N_("The race for {chamber} could go either way"),
    "The chance of winning the electoral college": N_("The chance of controlling {chamber}"),
    "Other inputs and the nominees": N_("Other inputs and the candidates"),
    "D is {dem} and R is {rep}.": N_("D is the candidate who would sit with {dem}, and R with {rep}."),
    "chance of winning": N_("chance of control"),
    "{name}\u2019s chance of winning the election after losing here": N_(
        "{name}\u2019s chance of control after losing here"
    ),
    "{votes} to win": N_("{votes} for control"),
    "The road to {votes}": N_("The road to control"),
    "Paths to {votes}": N_("Paths to control"),
    "{name} can no longer reach {votes}": N_("{name} can no longer win control"),
    "the electoral college is tied": N_("each party has half the seats"),
    "Nobody has a majority, so the House would choose the president": N_("Neither party would have control"),
    "Nobody reaches {votes}, and the House chooses the president": N_("Neither party has control"),
    "Nobody can reach {votes}, so the House will choose the president": N_("Neither party can win control"),
    "The electoral college is tied, so the House will choose the president": N_("The seats are evenly split"),
    "chance that nobody reaches {votes}": N_("chance that neither party has control"),
    "The chance that nobody has a majority is {chance}.": N_(
        "The chance that neither has control is {chance}."
    ),
    "{place} is the likeliest tipping point: the state that takes the winner to {votes}. Voter power compares one"
    " vote\u2019s chance of deciding the election with the national average.": N_(
        "{place} is the likeliest tipping point: the race that gives the winner control. Voter power compares one"
        " vote\u2019s chance of deciding control with the average in all the races."
    ),
    # Seats, in place of electoral votes.
    "Electoral votes": N_("Seats"),
    "{count} electoral vote": NN_("{count} seat", "{count} seats"),
    "{name}\u2019s electoral votes": N_("{name}\u2019s seats"),
    "electoral votes on average": N_("seats on average"),
    "{name}\u2019s chance of winning its one electoral vote": N_("{name}\u2019s chance of winning this seat"),
    "{name} wins with {low}\u2013{high} votes": N_("{name} has control, with {low}\u2013{high} seats"),
    "{name} falls short, with {low}\u2013{high} votes": N_(
        "{name} falls short, with {low}\u2013{high} seats"
    ),
    "A third candidate wins an electoral vote": N_("A third candidate wins a seat"),
    "The electoral college in our simulated elections. Taller bars are likelier.": N_(
        "The whole chamber in our simulated elections. Taller bars are likelier."
    ),
    "The states in order of forecast margin, each as long as its electoral votes.": N_(
        "The races in order of forecast margin, between any seats that are not up."
    ),
    "{chance} in the states that did most to the expected electoral votes.": N_(
        "{chance} in the races that did most to the expected seats."
    ),
    "With your choices: {dem} electoral votes to {rep} on average.": N_(
        "With your choices: {dem} seats to {rep} on average."
    ),
    "Electoral votes in simulation {draw}: {result}": N_("Seats in simulation {draw}: {result}"),
    "Electoral votes called": N_("Seats called or not up"),
    "Electoral votes called: {tally}": N_("Seats called or not up: {tally}"),
    "Final electoral votes": N_("Final seats"),
    "{count} electoral vote not called": NN_("{count} seat not called", "{count} seats not called"),
    "{name} has the first electoral vote": N_("{name} has the first seat"),
    "{first} and {second} each have {votes} electoral votes": N_(
        "{first} and {second} each have {votes} seats"
    ),
    "{first} has {most} electoral votes, and {second} has {fewer}": N_(
        "{first} has {most} seats, and {second} has {fewer}"
    ),
    "{name}\u2019s electoral votes, through the night": N_("{name}\u2019s seats, through the night"),
    "{name} needs {count} more electoral vote": NN_(
        "{name} needs {count} more seat", "{name} needs {count} more seats"
    ),
    "{places} would bring {count} electoral vote. Any of these would bring the rest:": NN_(
        "{places} would bring {count} seat. Any of these would bring the rest:",
        "{places} would bring {count} seats. Any of these would bring the rest:",
    ),
    # Races, in place of states. The vote in them is not the whole nation's.
    "State": N_("Race"),
    "States": N_("Races"),
    "State by state": N_("Race by race"),
    "Every state": N_("Every race"),
    "Every state is called": N_("Every race is called"),
    "Who is ahead in each state": N_("Who is ahead in each race"),
    "The chance of carrying {place}": N_("The chance of winning in {place}"),
    "{name} carries {place}": N_("{name} wins in {place}"),
    "We have called no state": N_("We have called no race"),
    "The states that moved most": N_("The races that moved most"),
    "A recount looms: the deciding state is within half a point": N_(
        "A recount looms: the deciding race is within half a point"
    ),
    "Each side\u2019s likeliest ways to a majority, with the chance of carrying every state on the way.": N_(
        "Each side\u2019s likeliest ways to control, with the chance of winning every race on the way."
    ),
    "A third candidate may carry a state, so in some elections to the right of the line nobody has a majority.": N_(
        "A third candidate may win a seat, so in some elections to the right of the line neither party has control."
    ),
    "the nation": N_("all the races together"),
    **dict.fromkeys(
        ("Popular vote", "The popular vote", "Final popular vote", "National margin"), N_("Overall margin")
    ),
    "{name} wins the popular vote": N_("{name} wins more votes overall"),
    "{name}\u2019s chance of winning the popular vote": N_("{name}\u2019s chance of more votes overall"),
    "{name} wins, but loses the popular vote": N_("{name} has control, with fewer votes overall"),
    "{name} wins the popular vote but loses the electoral college": N_(
        "{name} wins more votes overall, but the other party has control"
    ),
    "The chance of carrying each state, with its electoral votes. Maine and Nebraska give two votes statewide and"
    " one for each district.": N_(
        "The chance of winning each race. Where a state has several, some or all are below the map."
    ),
    "There is only one day\u2019s forecast so far. From the second day, this is where you will see how the chances,"
    " the electoral votes and the popular vote have moved, and why.": N_(
        "There is only one day\u2019s forecast so far. From the second day, you will see here how it has moved."
    ),
    "Our editors decide when a state is called. Only called states count toward the totals at the top of this"
    " page.": N_(
        "Our editors decide when a race is called. The totals have only those, and the seats not up."
    ),
    "A lead is in points of the votes for the candidates shown. \u201cCounted\u201d is a share of the expected vote,"
    " which is itself a guess. Maine\u2019s and Nebraska\u2019s districts may have no count of their own.": N_(
        "A lead is in points of the votes for the candidates shown. \u201cCounted\u201d is a share of the expected"
        " vote, which is itself a guess."
    ),
}
"""By the presidency's message, or its singular: the chamber's, with its plural if it has one."""
