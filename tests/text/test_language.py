import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.text.language import identify_languages

SENTENCES = {
    "en": "stuck in bed all day and my head hurts",
    "es": "hoy no voy a clase que me duele todo",
    "pt": "tô com uma dor de cabeça horrível hoje",
    "fr": "j'ai mal à la gorge depuis hier soir",
    "de": "ich bleibe heute lieber im Bett",
    "it": "oggi resto a casa perché sto male",
    "ca": "avui em quedo a casa perquè no em trobo bé",
    "ar": "عندي صداع شديد من الصباح",
    "ja": "今日は熱があるので学校を休みます",
    "zh": "我今天发烧了，不能去上班",
    "ru": "у меня второй день болит горло",
    "uk": "у мене вже другий день болить горло",
    "tr": "bugün çok hastayım okula gidemedim",
    "id": "aku lagi sakit nih gak bisa masuk kerja",
    "nl": "ik lig al de hele dag ziek op bed",
    "ko": "오늘 감기 때문에 집에 있어요",
    "th": "วันนี้ไม่สบาย ปวดหัวมาก",
    "pl": "od wczoraj boli mnie głowa",
    "hi": "मुझे कल से बुखार है",
    "vi": "hôm nay tôi bị sốt cao",
    "sw": "mtoto wangu ana homa kali tangu jana na hawezi kula",
    "cy": "mae gen i gur pen ac rydw i wedi blino",
    "af": "ek voel vandag baie siek en ek kan nie werk nie",
}


def identify(text, tag=None):
    return identify_languages([text], [tag])[0]


@pytest.mark.parametrize(("language", "text"), SENTENCES.items())
def test_short_posts(language, text):
    assert identify(text) == language


@pytest.mark.parametrize("language", ["es", "de", "ru", "ja", "nl"])
def test_handles_links_emoji_and_capitals_do_not_mislead(language):
    text = f"@the_weather_channel {SENTENCES[language].upper()} 🤒❤️ https://example.org/what-is-the-best-thing #mood"
    assert identify(text) == language


@pytest.mark.parametrize("text", ["", "  ", "🤒❤️", "123 !!!", "\ud83d", "@someone https://example.org/a"])
def test_a_text_without_words_has_only_its_tag(text):
    assert (identify(text), identify(text, "qme"), identify(text, "pt-BR")) == ("und", "und", "pt")


def test_a_tag_settles_a_doubtful_text_but_not_a_clear_one():
    assert [identify("gripe total", tag) for tag in ("es", "pt")] == ["es", "pt"]
    assert identify(SENTENCES["es"], "en") == "es"


def test_a_tag_of_a_language_outside_the_model_is_kept():
    assert identify("ina jin zazzabi yau", "ha") == "ha"


def test_very_long_texts():
    texts = ["tengo mucha fiebre " * 6_000, "今日は熱がある" * 15_000, "ab" * 50_000, "日 本 " * 25_000]
    assert identify_languages(texts)[:2] == ["es", "ja"]


@given(st.lists(st.text(st.characters()) | st.sampled_from([*SENTENCES.values(), "@", "#", "http:", "/x"]), max_size=8))
def test_a_result_does_not_depend_on_the_batch(texts):
    assert identify_languages(texts) == [identify(text) for text in texts]


def test_tags_stay_with_their_texts_in_a_large_batch():
    tags = ["fr", None, "de"] * 1_000
    assert identify_languages([""] * len(tags), tags) == [tag or "und" for tag in tags]


def test_accuracy_on_real_tweets(shared_data):
    tweets = list(map(orjson.loads, (shared_data / "text/language.test.jsonl").read_bytes().splitlines()))
    found = identify_languages([tweet["text"] for tweet in tweets])
    assert sum(language == tweet["lang"] for language, tweet in zip(found, tweets, strict=True)) > 0.92 * len(tweets)


@pytest.mark.parametrize("language", ["es", "de", "ja"])
def test_a_long_post_that_opens_in_english_has_the_language_of_the_rest(language):
    assert identify(" ".join([SENTENCES["en"], *[SENTENCES[language]] * 8]), "en") == language
