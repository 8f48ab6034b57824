import json

import pytest

from weekcast.connectors.formats.topic_files import read_translations
from weekcast.schemas.errors import WeekcastError


def test_translations_may_be_one_json_array(tmp_path):
    pairs = [{"en": "I have a fever", "es": "Tengo fiebre"}]
    (path := tmp_path / "translations.json").write_text(json.dumps(pairs, indent=2))
    assert read_translations(path, print) == pairs
    path.write_text('["fever"]')
    with pytest.raises(WeekcastError, match="not a JSON array of objects"):
        read_translations(path, print)
