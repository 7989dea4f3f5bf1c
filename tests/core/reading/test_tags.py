import numpy as np
import pytest

from poi_density_plugin.core.tags.parsing import parse_tags, tag_key


def keys_by_row(values):
    tags = parse_tags(values)
    return [{tags.keys[tag] for tag in tags.matrix[row].indices} for row in range(len(tags))]


@pytest.mark.parametrize(
    "value",
    [
        "zwinger;cafe",
        "Zwinger, Café,",
        "ZWINGER \t cafe\u0301",
        "#Zwinger #café",
        "#zwinger#cafe",
        "zwinger，cafe",
        '["Zwinger", "cafe"]',
        ["Zwinger", None, "#Café", "cafe"],
    ],
)
def test_every_way_of_writing_gives_the_same_tags(value):
    assert keys_by_row([value]) == [{"zwinger", "cafe"}]


def test_phrases_survive_where_the_column_uses_separators():
    tags = parse_tags(["Golden Gate; fog", "Golden Gate", "goldengate,Coit Tower", "Pier 39"])
    assert tags.labels == ("Coit Tower", "fog", "Golden Gate", "Pier 39")


def test_a_column_may_mix_its_separators():
    assert keys_by_row(["a;b", "a,b", "a b", "#a #b", ["a", "b"]]) == [{"a", "b"}] * 5


def test_a_stray_comma_does_not_turn_rows_of_words_into_phrases():
    rows = keys_by_row([f"bridge view{n}" for n in range(50)] + ['bridge "new york", night'])
    assert rows[0] == {"bridge", "view0"}
    assert rows[-1] == {"bridge", "newyork", "night"}


@pytest.mark.parametrize(
    "word", ["ドレスデン", "경복궁", "ताजमहल", "วัดโพธิ์", "большой", "故宫", "🏰"]
)
def test_other_scripts_stay_intact(word):
    assert tag_key(word) == word


@pytest.mark.parametrize(
    ("first", "second"),
    [("Straße", "STRASSE"), ("İstanbul", "istanbul"), ("Ακρόπολις", "ΑΚΡΟΠΟΛΙΣ"), ("Łódź", "lodz")],
)
def test_case_and_accents_do_not_matter(first, second):
    assert tag_key(first) == tag_key(second)


def test_missing_values_have_no_tags():
    assert keys_by_row([None, "", " ; ", [], np.nan, "#", 2014]) == [set()] * 6 + [{"2014"}]
    assert parse_tags([]).matrix.shape == (0, 0)
    assert parse_tags([None]).matrix.shape == (1, 0)


def test_any_text_gives_a_consistent_table():
    generator = np.random.default_rng(0)
    alphabet = list("aAbé ß;,#\"'[-\n\0İ\u0301\u200dゴй각ﬁ´🏰\ud800")
    for _ in range(200):
        texts = [
            "".join(alphabet[index] for index in generator.integers(len(alphabet), size=length))
            for length in generator.integers(12, size=6)
        ]
        values = [*texts[:4], texts[4:], None]
        tags = parse_tags(values)
        assert tags.matrix.shape == (6, len(set(tags.keys)))
        assert (tags.matrix.data == 1).all()
        assert all(tags.keys)
        assert tuple(map(tag_key, tags.labels)) == tags.keys == tuple(map(tag_key, tags.keys))
        assert keys_by_row(values[::-1]) == keys_by_row(values)[::-1]


def test_a_trailing_separator_does_not_make_a_known_word_of_punctuation():
    assert keys_by_row(["rock;roll;", "rock & roll"]) == [{"rock", "roll"}, {"rockroll"}]
