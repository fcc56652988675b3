from collections import Counter
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.game.bayes import Beliefs
from aaf_desktop.lab.game.catalog import PLAYERS, find_player
from aaf_desktop.lab.game.coordinator import draw_secrets, play
from aaf_desktop.lab.game.rules import Answerer, Guess, Letter, Rules
from aaf_desktop.lab.game.word_list import WordList, read_word_list

SAMPLE = read_word_list(RESOURCES / "game" / "words.txt")
short_words = st.text("abcé", min_size=1, max_size=4)


def games(name, word_list, secrets=None, lie=0.0, seed=0, aggressiveness=0.0):
    player = find_player(name, aggressiveness)
    return play(*player, Rules(word_list, lie), secrets or word_list.words, seed)


@pytest.mark.parametrize("name", PLAYERS)
@given(st.lists(short_words, min_size=1, max_size=12).map(WordList))
def test_every_player_finds_every_word_and_never_repeats_itself(name, word_list):
    played = games(name, word_list)
    assert all(played.solved)
    assert played.first[-1] == (Guess(word_list.words[0]), 1)
    assert len(set(played.first)) == played.turns[0]


@pytest.mark.parametrize("name", PLAYERS)
def test_every_player_survives_lies_and_plays_alike_for_one_seed(name):
    secrets = SAMPLE.words[:20]
    played = games(name, SAMPLE, secrets, lie=0.1)
    assert sum(played.solved) >= 18
    assert played == games(name, SAMPLE, secrets, lie=0.1) != games(name, SAMPLE, secrets, 0.1, 1)


class Unshared:
    """Hides that a player is deterministic, so that each game is played on its own."""

    def __init__(self, player):
        self.player = player

    def ask(self):
        return self.player.ask()

    def told(self, question, answer):
        self.player = self.player.told(question, answer)
        return self


@pytest.mark.parametrize("name", ["J", "D", "entropy", "bayes"])
@pytest.mark.parametrize("lie", [0, 0.1])
def test_walking_the_tree_once_equals_playing_each_game(name, lie):
    secrets = draw_secrets(SAMPLE, 40, 3)
    alone = play(name, lambda *known: Unshared(PLAYERS[name](*known)), Rules(SAMPLE, lie), secrets)
    assert alone == games(name, SAMPLE, secrets, lie)


def fewest_turns(words):
    if not words:
        return 0
    options = [fewest_turns(words - {word}) for word in words]
    for letter in set("".join(words)):
        counts = {word.count(letter) for word in words}
        if len(counts) > 1:
            parts = [{word for word in words if word.count(letter) == n} for n in counts]
            options.append(sum(map(fewest_turns, parts)))
    return len(words) + min(options)


@given(st.lists(short_words, min_size=4, max_size=6, unique=True))
def test_the_entropy_player_plays_few_candidates_perfectly(words):
    assert sum(games("entropy", WordList(words)).turns) == fewest_turns(set(words))


def test_j_follows_the_list_and_d_the_commonest_letter():
    word_list = WordList(["zab", "ab", "ac", "ad"])
    assert [q.text for q, _ in games("J", word_list, ["ac"]).first] == ["z", "a", "b", "c", "ac"]
    assert [q.text for q, _ in games("D", word_list, ["ad"]).first] == ["a", "b", "ac", "ad"]


def test_g_checks_every_letter_unless_it_is_aggressive():
    careful = games("G", SAMPLE, ["harbour"]).first
    assert {q.text for q, _ in careful} >= set("harbour")
    rash = games("G", SAMPLE, ["harbour"], aggressiveness=1).first
    assert all(isinstance(question, Guess) for question, _ in rash)


def test_the_answerer_lies_about_letters_as_often_as_it_should_and_never_about_guesses():
    answerer = Answerer(Rules(WordList(["e", "eee"]), 0.3), "e", "seed")
    answers = Counter(answerer.answer(Letter("e"), turn) for turn in range(4000))
    shares = {answer: count / 4000 for answer, count in answers.items()}
    assert shares == pytest.approx({0: 0.1, 1: 0.7, 2: 0.1, 3: 0.1}, abs=0.025)
    assert {answerer.answer(Guess("e"), turn) for turn in range(50)} == {1}


def test_beliefs_follow_bayes_rule():
    beliefs = Beliefs.of(Rules(WordList(["a", "aa", "b"]), 0.2)).told(Letter("a"), 1)
    assert beliefs.chances == pytest.approx([0.8, 0.1, 0.1])
    assert beliefs.told(Guess("a"), 0).chances == pytest.approx([0, 0.5, 0.5])


def test_bayes_copes_with_lies_far_better_than_a_believer():
    secrets = draw_secrets(SAMPLE, 100, 0)
    bayes, believer = (games(name, SAMPLE, secrets, lie=0.25) for name in ("bayes", "entropy"))
    assert all(bayes.solved)
    assert mean(bayes.turns) < mean(believer.turns) / 2


class Stubborn:
    def __init__(self, question):
        self.ask = lambda: question

    def told(self, question, answer):
        return self


def test_a_game_that_goes_nowhere_is_stopped():
    played = play("x", lambda *_: Stubborn(Guess("a")), Rules(WordList("ab")), ["a", "b"])
    assert (played.turns, played.solved) == ([1, 4], [True, False])


@pytest.mark.parametrize("question", ["a", Letter("ab"), Guess("c"), None])
def test_a_question_outside_the_rules_names_the_player(question):
    with pytest.raises(AafError, match='player "x" asked'):
        play("x", lambda *_: Stubborn(question), Rules(WordList("ab")), ["a"])


@pytest.fixture(scope="module")
def twenty_thousand(reference):
    return read_word_list(reference / "words" / "20k.txt")


@pytest.mark.parametrize(
    ("name", "total", "worst", "named"),
    [("D", 255_687, 28, [16, 12, 11, 12, 11]), ("J", 368_508, 32, [27, 20, 27, 28, 16])],
)
def test_d_and_j_give_the_known_totals(twenty_thousand, name, total, worst, named):
    turns = games(name, twenty_thousand).turns
    assert (sum(turns), max(turns)) == (total, worst)
    words = ("the", "question", "listen", "silent", "language")
    assert [turns[twenty_thousand.rows[word]] for word in words] == named


def test_the_entropy_player_beats_the_papers_best(twenty_thousand):
    assert mean(games("entropy", twenty_thousand).turns) <= 12.5


@pytest.mark.parametrize(("name", "expected"), [("A", 13.454), ("G", 15.046)])
def test_the_random_players_come_close_to_the_known_means(twenty_thousand, name, expected):
    secrets = draw_secrets(twenty_thousand, 1000, 0)
    assert mean(games(name, twenty_thousand, secrets).turns) == pytest.approx(expected, abs=0.2)
