"""Finding what was said, putting it in a summary, and a talk's subject."""

import json
import random

import pytest

import vsum
from tests.subtitles import beside, srt
from vsum.engine import Engine
from vsum.model.settings import Request, Settings
from vsum.review import open_review
from vsum_plugins.words.centrality import merits
from vsum_plugins.words.matching import Matcher

CUES = [
    (0.4, 2, "Hello, and good morning."),
    (2.4, 4, "Is this [b]on\x1b[31m, um, now?"),
    (4.4, 6, "Zoë's bakery makes its"),
    (6, 8, "sourdough bread in Malmö."),
    (8.4, 10, "So, yeah, you know."),
    (10.4, 13, "The bakery feeds its sourdough every evening."),
    (13.4, 15, "Well, I mean, cake."),
    (15.4, 17, "Oh, a lake, sorry."),
    (17.4, 19, "Thank you all."),
]
QUICK = {"rankers": "baseline"}


@pytest.fixture
def talk(plain, tmp_path):
    return beside(plain, tmp_path, srt(CUES))


def ranges(segments):
    return [(round(one.start, 1), round(one.end, 1)) for one in segments]


def matcher(text):
    return Matcher([vsum.Span(0, 0, 1, word) for word in text.split()])


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ("ZOE", [(0, 0)]),
        ("icecream, at", [(2, 4)]),
        ("strase", [(6, 6)]),
        ("cream", [(3, 3)]),
        ("am", []),
        ("at 13 Straße", []),
        ("结婚", [(7, 7)]),
    ],
)
def test_a_match_is_of_whole_words_and_forgives_slips(phrase, found):
    words = matcher("Zoë's big ice cream at 12 Straße. 我们结婚了")
    assert [match[:2] for match in words.find(phrase)] == found


def test_any_phrase_is_found_with_one_wrong_letter():
    for chance in map(random.Random, range(100)):
        words = ["".join(chance.choices("abcdefgh", k=chance.randint(3, 7))) for _ in range(40)]
        first = chance.randrange(38)
        phrase = list(" ".join(words[first : first + 3]))
        phrase[chance.randrange(len(phrase))] = chance.choice(["z", ""])
        assert matcher(" ".join(words)).find("".join(phrase))[0][:2] == (first, first + 2)


def test_find_lists_whole_sentences_best_first(talk, plain, vsum_command):
    lines = vsum_command("find", "--said", "its sourdough bred", "--said", "cake", talk).out
    assert lines.splitlines() == [
        "0:13.2-0:15.2  1.00  Well, I mean, cake.",
        "0:04.2-0:08.2  0.94  Zoë's bakery makes its sourdough bread in Malmö.",
    ]
    listed = talk.with_name("found.json")
    listed.write_text(vsum_command("find", "--said", "bakery", "--json", plain, talk).out)
    assert ranges(vsum.summarize(listed).picks) == [(4.2, 8.2), (10.2, 13.2)]
    none = vsum_command("find", "--said", "zebra", "--json", talk)
    assert (none.status, json.loads(none.out)["segments"]) == (1, [])


def test_what_cannot_be_searched_gets_one_line(plain, vsum_command):
    for arguments, advice in [
        (("find", "--said", "cake", plain), "an .srt or .vtt"),
        ((plain, "--said", "cake", "-o", "a.json"), "an .srt or .vtt"),
        (("find", plain), "say first what to find"),
        (("find", "--said", "?", plain), "no word"),
    ]:
        result = vsum_command(*arguments)
        assert result.status and advice in result.err and result.err.count("\n") == 1


def test_said_is_put_in_whole_in_a_script_and_in_a_review(talk):
    said = ("thank you", "bakery", "good morning")
    wanted = [(0, 2.2), (4.2, 8.2), (10.2, 13.2), (17.2, 19.4)]
    assert ranges(vsum.summarize(talk, said=said, **QUICK).picks) == wanted  # more than 10 s
    engine = Engine(Settings(("baseline",), wishes={"said": said}))
    assert ranges(open_review(engine, [talk], Request(), saving=False).summary().picks) == wanted
    short = vsum.summarize(talk, 4.4, said=said, monitor=(monitor := vsum.Monitor()), **QUICK)
    assert ranges(short.picks) == [wanted[0], wanted[3]] and "2 of the 4" in monitor.notices[0]
    dropped = vsum.summarize(talk, said="bakery", drop="0:04.4-0:09", **QUICK)
    assert ranges(pick for pick in dropped.picks if pick.pinned) == [wanted[2]]  # and no scrap


def test_a_resumed_review_makes_room_for_what_is_said_but_keeps_its_edits(talk):
    def resumed(length, *said):
        engine = Engine(Settings(("baseline",), wishes={"said": said}))
        return open_review(engine, [talk], Request(length=length))

    def pinned(review):
        return ranges(pick for pick in review.summary().picks if pick.pinned)

    review = resumed("4.4", "thank you", "good morning", "every evening")
    review.toggle(review.picks[0])
    review = resumed("5.4", "thank you", "good morning", "every evening")
    assert pinned(review) == [(10.2, 13.2), (17.2, 19.4)]
    review = resumed(None, "good morning", "its sourdough", "cake", "you know")
    assert len(pinned(review)) == 5 and review.state.budget == pytest.approx(review.duration)


def test_each_sentence_of_a_talk_is_a_segment(talk):
    segments = vsum.summarize(talk, 3, **QUICK).segments
    assert not any(a < one.start < b for one in segments for a, b, _ in CUES)


def test_a_talk_is_summarized_by_its_subject_unless_something_is_liked(talk):
    def has(summary, time):
        return any(pick.start <= time < pick.end for pick in summary.picks)

    summary = vsum.summarize(talk, 7.5, **QUICK)
    assert all(has(summary, time) for time in (4.5, 7.9, 10.5, 12.9))
    assert has(vsum.summarize(talk, 7.5, like="0:18", **QUICK), 18)


def test_the_subject_is_found_in_a_script_without_spaces():
    subject = [
        "今天我要讲绿茶的制作方法。",
        "绿茶的茶叶要在春天采摘。",
        "采摘以后茶叶必须马上杀青。",
    ]
    values = merits(["大家好。", "能听到吗", *subject, "就是这样。", "谢谢大家。"])
    assert min(values[2:5]) > max(values[:2] + values[5:])


def test_the_list_shows_each_segments_words(talk, vsum_command):
    listed = "list", talk, "--ranker", "baseline", "--said", "is this"
    table = vsum_command(*listed).out
    assert 'kept  "Is this' in table and "\x1b" not in table
    segments = json.loads(vsum_command(*listed, "--json").out)["segments"]
    assert " ".join(one["words"] for one in segments if "words" in one).endswith(
        " ".join(text for *_, text in CUES[2:])
    )
