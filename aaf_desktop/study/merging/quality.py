"""How each participant worked, and what should make the researcher doubt the answers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.merging.agreement import MOST_LISTED, LayerAgreement, cohens_kappa
from aaf_desktop.study.merging.participants import GatheredAnswers, Participant, VotedLabel
from aaf_desktop.study.questions import StudySize, reading_seconds
from aaf_desktop.study.results import Reply
from aaf_desktop.trees.gold.judgments import LOW_AGREEMENT, USABLE_ALPHA, Verdict
from aaf_desktop.trees.text_ids import TextKey, words_of

# Rules of thumb.
_HASTY = 1 / 6  # of the time that estimates assume
_FEWEST_TIMED = 3
_CHECKS_TO_PASS = 0.75
_CHANCE_KAPPA, _SOUND_KAPPA = 0.1, 0.3
_FEWEST_COMPARED = 10
_MANY_VOTES = 5


@dataclass(frozen=True)
class ParticipantRecord:
    """How one participant went about it.

    `median_seconds` is per answer, without bulk answers. `screen_seconds` is the median per
    screen, and `share_of_time` the median share that a screen took of its estimated time. An
    attention check is passed by an answer on the right side of the scale, and counts only where it
    was answered. `kappa_with_others` compares their `compared` answers with the majority of the
    other participants.
    """

    participant: str
    questions: int
    answered: int
    skipped: int
    bulk: int
    completion: float | None
    median_seconds: float | None
    mean_seconds: float | None
    screen_seconds: float | None
    share_of_time: float | None
    checks_passed: int
    checks_answered: int
    kappa_with_others: float | None
    compared: int
    questionnaire: Mapping[str, str]


def _side(vote: VotedLabel) -> Hashable:
    """Whoever says "rather correct" where the others say "correct" is on their side."""
    return vote > 0 if isinstance(vote, Verdict) else vote


def records_of(gathered: GatheredAnswers) -> list[ParticipantRecord]:
    tallies: dict[HypothesisKey, Counter[Hashable]] = defaultdict(Counter)
    for person in gathered.participants:
        for key, vote in person.votes.items():
            tallies[key][_side(vote)] += 1
    checks = gathered.key.checks if gathered.key else {}
    return [_record(person, checks, tallies) for person in gathered.participants]


def _screen_times(person: Participant) -> list[tuple[float, float]]:
    """The seconds that each screen took, and those estimated for it.

    People read a whole screen and then answer it in a burst, so a single answer's time says little.
    """
    screens: dict[tuple[TextKey, Hashable], list[Reply]] = defaultdict(list)
    for key, reply in person.replies.items():
        if reply.seconds is not None:
            screens[key[0], (reply.layer, reply.word, reply.after)].append(reply)
    times = []
    screens_by_text = Counter(text for text, _ in screens)
    for (text, _), replies in screens.items():
        reading = reading_seconds(words_of(text)) / screens_by_text[text]
        reading += sum(reading_seconds(reply.value, reply.description) for reply in replies)
        estimate = StudySize.of([len(replies)], reading).seconds
        times.append((sum(reply.seconds or 0 for reply in replies), estimate))
    return times


def _record(
    person: Participant,
    checks: Mapping[HypothesisKey, Verdict],
    tallies: Mapping[HypothesisKey, Counter[Hashable]],
) -> ParticipantRecord:
    replies, votes, verdicts = person.replies, person.votes, person.verdicts
    timed = [
        (r.seconds, r.bulk) for k, r in replies.items() if k in votes and r.seconds is not None
    ]
    single = [seconds for seconds, bulk in timed if not bulk]
    passed = [_side(verdicts[k]) == _side(right) for k, right in checks.items() if k in verdicts]
    screens = _screen_times(person)
    shares = [taken / estimate for taken, estimate in screens]
    pairs = []
    for key, vote in votes.items():
        leaders = (tallies[key] - Counter([_side(vote)])).most_common(2)
        if len(leaders) == 1 or (leaders and leaders[0][1] > leaders[1][1]):
            pairs.append((_side(vote), leaders[0][0]))
    return ParticipantRecord(
        participant=person.name,
        questions=len(replies),
        answered=len(votes),
        skipped=sum(reply.skipped for reply in replies.values()),
        bulk=sum(reply.bulk for reply in replies.values()),
        completion=len(votes) / len(replies) if replies else None,
        median_seconds=median(single) if single else None,
        mean_seconds=fmean(seconds for seconds, _ in timed) if timed else None,
        screen_seconds=median(taken for taken, _ in screens) if screens else None,
        share_of_time=median(shares) if shares else None,
        checks_passed=sum(passed),
        checks_answered=len(passed),
        kappa_with_others=cohens_kappa(pairs).value,
        compared=len(pairs),
        questionnaire=person.questionnaire,
    )


@dataclass(frozen=True)
class Doubt:
    """A sentence about one `participant` or, without one, about their agreement."""

    sentence: str
    participant: str | None = None


def doubts_about(
    records: Sequence[ParticipantRecord], layers: Sequence[LayerAgreement]
) -> list[Doubt]:
    """Those about agreement first, then the participants with most answers."""
    kappas = [r.kappa_with_others for r in records if r.kappa_with_others is not None]
    # Between two people, or among people who all differ, nobody is the odd one out.
    others_agree = len(kappas) > 2 and median(kappas) >= _SOUND_KAPPA
    doubts = [Doubt(sentence) for sentence in _low_agreement(layers)]
    for record in sorted(records, key=lambda record: -record.answered):
        if faults := _faults(record, others_agree=others_agree):
            sentence = f"{record.participant} {', and '.join(faults)}."
            doubts.append(Doubt(sentence, record.participant))
    return doubts


def _faults(record: ParticipantRecord, *, others_agree: bool) -> list[str]:
    faults = []
    share, kappa = record.share_of_time, record.kappa_with_others
    if share is not None and share < _HASTY and record.answered >= _FEWEST_TIMED:
        faults.append(
            f"answered too fast to have read the questions ({record.screen_seconds:.1f} s a "
            f"screen, {100 * share:.0f} % of the estimated time)"
        )
    if record.checks_passed < _CHECKS_TO_PASS * record.checks_answered:
        failed = record.checks_answered - record.checks_passed
        faults.append(f"failed {failed} of {counted(record.checks_answered, 'attention check')}")
    enough = record.compared >= _FEWEST_COMPARED
    if others_agree and enough and kappa is not None and kappa < _CHANCE_KAPPA:
        faults.append(
            f"disagrees with everyone: about chance or worse (kappa {kappa:.2f} with the others' "
            f"majority, over {counted(record.compared, 'answer')})"
        )
    return faults


def _low_agreement(layers: Sequence[LayerAgreement]) -> Iterator[str]:
    """Layers that need the same advice share a sentence."""
    many_votes, few_votes = [], []
    for layer in layers:
        alpha = layer.alpha.value
        if alpha is not None and alpha < USABLE_ALPHA:
            votes = median(len(given) for given in layer.votes.values())
            figure = f"alpha {alpha:.2f}" + (
                "" if layer.gathered.bare_items else f" in {layer.name}"
            )
            if alpha > 0 and votes >= _MANY_VOTES:
                many_votes.append(figure)
            else:
                few_votes.append(figure)
    usual = f"{USABLE_ALPHA} is the usual minimum"
    if few_votes:
        yield (
            f"{LOW_AGREEMENT} to use ({', '.join(few_votes)}; {usual}). Leave out careless "
            "participants, decide the disagreements yourself, or ask more people a clearer "
            "question."
        )
    if many_votes:
        yield (
            f"{LOW_AGREEMENT} to use anyone's answers alone ({', '.join(many_votes)}; "
            f"{usual}). Merging so many votes may make up for it: check a sample."
        )


def doubts_text(doubts: Sequence[Doubt], most: int = MOST_LISTED) -> str:
    people = [doubt for doubt in doubts if doubt.participant is not None]
    lines = [doubt.sentence for doubt in doubts if doubt not in people[most:]]
    if more := people[most:]:
        lines.append(f"There are such doubts about {counted(len(more), 'more participant')}.")
    return "\n".join(lines)


def participants_table(records: Sequence[ParticipantRecord]) -> Table:
    rows: list[list[Cell]] = []
    for r in records:
        share = None if r.completion is None else 100 * r.completion
        checks = f"{r.checks_passed} of {r.checks_answered}" if r.checks_answered else None
        counts = [r.questions, r.answered, share, r.skipped, r.bulk]
        rows.append([r.participant, *counts, r.screen_seconds, checks, r.kappa_with_others])
    columns = ["Participant", "Questions", "Answered", "Complete (%)", "Skipped", "In bulk"]
    columns += ["Seconds a screen", "Checks passed", "Kappa with others"]
    known = [n for n in range(len(columns)) if any(row[n] is not None for row in rows)]
    note = (
        "The seconds are the median over the screens. An attention check is passed on the "
        "right side of the scale. Kappa compares with the others' majority: 0 is chance."
    )
    cells = [[row[n] for n in known] for row in rows]
    return Table("participants", "Participants", [columns[n] for n in known], cells, note, digits=2)


def participants_summary(records: Sequence[ParticipantRecord]) -> Table:
    """A row for each participant or, of a crowd, the range of each figure."""
    if len(records) <= MOST_LISTED:
        return participants_table(records)
    figures: dict[str, list[float | None]] = {
        "Answers": [record.answered for record in records],
        "Seconds a screen": [record.screen_seconds for record in records],
        "Kappa with others": [record.kappa_with_others for record in records],
    }
    rows: list[list[Cell]] = [
        [name, min(known), median(known), max(known)]
        for name, values in figures.items()
        if (known := [value for value in values if value is not None])
    ]
    answers = counted(sum(record.answered for record in records), "answer")
    title = f"{len(records):,} participants, {answers}"
    note = "With --json, every participant and every pair is listed."
    return Table(
        "participants", title, ["Per participant", "Least", "Median", "Most"], rows, note, 2
    )
